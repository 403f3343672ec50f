// A job inside another program: records to and from the caller, warm starts, the caller's delay.
import { deepStrictEqual } from 'node:assert';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { defineJob } from 'millrace';
import {
  createClock,
  elapsedMs,
  startClock,
  stopClock,
  verify,
  type Clock,
  type Tally,
} from '#internal/bench/checked-run.js';
import { shapes, type Event } from '#internal/bench/shapes.js';
import { addTax } from './add-tax.js';
import { BATCH, timeFeeding, warmPool } from './piscina.js';

const { make, digest } = shapes.event;

export interface RoundTrip {
  records: number;
  expected: Tally;
}

function count(tally: Tally, event: Event): void {
  tally.received++;
  tally.checksum = (tally.checksum + digest(event)) | 0;
}

export function roundTripOf(records: number): RoundTrip {
  const expected = { received: 0, checksum: 0 };
  for (let i = 0; i < records; i++) count(expected, addTax(make(i)));
  return { records, expected };
}

let made: Event[] | undefined;

/** Made in the first warm-up run, so that no timed run pays for it. */
const eventsFor = (records: number): Event[] =>
  (made ??= Array.from({ length: records }, (_, index) => make(index)));

const roundTripJob = defineJob(import.meta.url, (env, { clock }: { clock: Clock }) =>
  env.fromInput<Event>('events').map({ open: () => startClock(clock), map: addTax }),
);

export const roundTripSides = {
  async millrace({ records, expected }: RoundTrip): Promise<number> {
    const [clock, tally] = [createClock(), { received: 0, checksum: 0 }];
    const inputs = { events: eventsFor(records) };
    for await (const event of roundTripJob.stream({ clock }, { inputs })) count(tally, event);
    stopClock(clock);
    verify(tally, expected);
    return elapsedMs(clock);
  },

  async piscina({ records, expected }: RoundTrip): Promise<number> {
    const pool = warmPool('add-tax.js', 'addTaxToBatch');
    const [events, tally] = [eventsFor(records), { received: 0, checksum: 0 }];
    let next = 0;
    const ms = await timeFeeding(async () => {
      while (next < records) {
        const results: Event[] = await pool.run(events.slice(next, (next += BATCH)));
        for (const event of results) count(tally, event);
      }
    });
    verify(tally, expected);
    return ms;
  },
};

const tinyJob = defineJob(import.meta.url, (env) => env.fromSequence(1, 4).map((n) => n * n));

async function timeTinyJob(options: { keepAliveMs?: number }): Promise<number> {
  const started = performance.now();
  const squares = await tinyJob.collect(undefined, options);
  const ms = performance.now() - started;
  deepStrictEqual(
    squares.sort((a, b) => a - b),
    [1, 4, 9, 16],
  );
  return ms;
}

export const warmStartSides = {
  /** The warm-up runs leave their threads to the timed ones. */
  millrace: () => timeTinyJob({ keepAliveMs: 1000 }),
  'first-run': () => timeTinyJob({}),
};

/** Makes a side that gives the 99th percentile of this thread's delay while `side` runs. */
export function eventLoopP99<Input>(side: (input: Input) => Promise<number>) {
  return async (input: Input): Promise<number> => {
    const delays = monitorEventLoopDelay({ resolution: 1 });
    delays.enable();
    await side(input);
    delays.disable();
    if (delays.count === 0) throw new Error('The event loop never turned.');
    return delays.percentile(99) / 1e6;
  };
}
