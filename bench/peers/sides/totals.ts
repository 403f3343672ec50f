// A file of events to the total amount of each user.
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { defineJob, untilEnd } from 'millrace';
import Papa from 'papaparse';
import {
  startClock,
  tallySink,
  timeJob,
  verify,
  type Clock,
  type Tally,
} from '#internal/bench/checked-run.js';
import { hashText, shapes } from '#internal/bench/shapes.js';
import { eventFile, type Format } from './event-files.js';

interface Input {
  format: Format;
  file: string;
  expected: Tally;
}

type Row = { user: string; amount: number | string };

/** Amounts are halves, so a total is exact in any order of adding. */
const digestTotal = (user: string, total: number): number => Math.imul(hashText(user), total * 2);

class Totals {
  readonly #cells = new Map<string, { total: number }>();

  add(user: string, amount: number): void {
    const cell = this.#cells.get(user);
    if (cell) cell.total += amount;
    else this.#cells.set(user, { total: amount });
  }

  tally(): Tally {
    let checksum = 0;
    for (const [user, { total }] of this.#cells)
      checksum = (checksum + digestTotal(user, total)) | 0;
    return { received: this.#cells.size, checksum };
  }
}

export function totalsOf(format: Format, records: number): Input {
  const totals = new Totals();
  for (let i = 0; i < records; i++) {
    const { user, amount } = shapes.event.make(i);
    totals.add(user, amount);
  }
  return { format, file: eventFile(format, records), expected: totals.tally() };
}

const totalsJob = defineJob(import.meta.url, (env, params: Input & { clock: Clock }) => {
  const { format, file, clock } = params;
  const digest = ({ key, value }: { key: string; value: number }) => digestTotal(key, value);
  const rows = format === 'csv' ? env.readCsv<Row>(file) : env.readJsonLines<Row>(file);
  rows
    .map({ open: () => startClock(clock), map: (row) => row })
    .keyBy((row) => row.user)
    .window(untilEnd())
    .sum((row) => Number(row.amount))
    .addSink(tallySink(clock, digest));
});

const millrace = (input: Input) => timeJob(totalsJob, input, input.expected);

function loopOf(addAll: (file: string, totals: Totals) => Promise<unknown>) {
  return async ({ file, expected }: Input): Promise<number> => {
    const [started, totals] = [performance.now(), new Totals()];
    await addAll(file, totals);
    verify(totals.tally(), expected);
    return performance.now() - started;
  };
}

function eachCsvRow<T>(file: string, header: boolean, visit: (row: T) => void): Promise<unknown> {
  return new Promise((complete, error) => {
    const chunk = ({ data }: Papa.ParseResult<T>) => data.forEach(visit);
    Papa.parse<T>(createReadStream(file, 'utf8'), { header, chunk, complete, error });
  });
}

export const totalsSides = {
  jsonl: {
    millrace,
    loop: loopOf((file, totals) => {
      const lines = createInterface(createReadStream(file)).on('line', (line) => {
        const { user, amount } = JSON.parse(line);
        totals.add(user, amount);
      });
      return once(lines, 'close');
    }),
  },
  csv: {
    millrace,
    loop: loopOf((file, totals) =>
      eachCsvRow<Row>(file, true, (row) => totals.add(row.user, Number(row.amount))),
    ),
    // Does less than Millrace, which makes an object of each row.
    'loop-arrays': loopOf((file, totals) => {
      let rows = 0;
      return eachCsvRow<string[]>(file, false, (cells) => {
        if (rows++ > 0) totals.add(cells[1], Number(cells[2]));
      });
    }),
  },
};
