// Whole jobs as people write them: uneven work, files in and out, and life inside another program.
import { defineCase, type Group } from '../case.js';
import { stepsFor } from '../sides/churn.js';
import { eventLoopP99, roundTripOf, roundTripSides, warmStartSides } from '../sides/embedded.js';
import { eventFile, type Format } from '../sides/event-files.js';
import { exchangeOf, millrace as exchange } from '../sides/exchange.js';
import * as ordered from '../sides/ordered.js';
import { totalsOf, totalsSides } from '../sides/totals.js';

const againstLoop = {
  unit: 'M records/s' as const,
  targets: [{ against: 'loop', atLeast: 1.75 }],
};

const callerDelay = { unit: 'ms' as const, targets: [{ under: 20 }] };

const totals = (format: Format) =>
  defineCase({
    ...againstLoop,
    name: `totals/${format}`,
    size: 5_000_000,
    prepare: (records) => totalsOf(format, records),
    sides: totalsSides[format],
  });

export const pipelines: Group = {
  name: 'pipelines',
  cases: [
    defineCase({
      ...againstLoop,
      name: 'uneven',
      size: 75_000,
      prepare(records) {
        // 4 µs and 76 µs in turn make 40 µs a record.
        const work = { records, steps: stepsFor(4) };
        return { ...work, expected: ordered.unevenTally(work) };
      },
      sides: ordered.unevenSides,
    }),
    defineCase({
      ...againstLoop,
      name: 'file-to-file',
      size: 150_000,
      prepare(records) {
        const [file, steps] = [eventFile('jsonl', records), stepsFor(20)];
        const lines = ordered.linesOf(file).map((line) => ordered.rewriteLine(line, steps));
        return { file, steps, expected: ordered.tallyLines(lines) };
      },
      sides: ordered.rewriteSides,
    }),
    totals('jsonl'),
    totals('csv'),
    defineCase({
      name: 'round-trip',
      unit: 'M records/s',
      size: 2_000_000,
      prepare: roundTripOf,
      sides: roundTripSides,
      targets: [{ against: 'piscina', atLeast: 3 }],
    }),
    defineCase({
      name: 'warm-start',
      unit: 'ms',
      size: 1,
      prepare: () => null,
      sides: warmStartSides,
      targets: [{ against: 'first-run', atLeast: 10 }],
    }),
    defineCase({
      ...callerDelay,
      name: 'caller-p99/keyBy',
      size: 12_000_000,
      prepare: exchangeOf('keyBy', 'event'),
      sides: { millrace: eventLoopP99(exchange) },
    }),
    defineCase({
      ...callerDelay,
      name: 'caller-p99/stream',
      size: 2_000_000,
      prepare: roundTripOf,
      sides: { millrace: eventLoopP99(roundTripSides.millrace) },
    }),
  ],
};
