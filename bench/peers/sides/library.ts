// A job inside another program: the caller's objects there and back, warm runs, and the event loop.
import { deepStrictEqual } from 'node:assert';
import { availableParallelism } from 'node:os';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineJob } from 'millrace';
import { type Tally, verify } from '#internal/bench/checked-run.js';
import { type Bill, makeOrder, type Order, toBill } from './orders.js';

const BATCH = 1000;
const BATCHES_PER_THREAD = 2;
/** Like piscina's pool, the threads outlive a run. */
const keepAliveMs = 60_000;
const TINY_KEEP_MS = 50;

const billing = defineJob(import.meta.url, (env) => env.fromInput<Order>('orders').map(toBill));
const tiny = defineJob(import.meta.url, (env) => env.fromSequence(1, 4).map((n) => n * n));

function count(tally: Tally, { id, customer, total }: Bill): void {
  tally.received++;
  tally.checksum = (tally.checksum + id + customer.length + total * 4) | 0;
}

/** Times `send`, which must count the bill of every order. */
async function roundTrip(
  records: number,
  send: (orders: Order[], tally: Tally) => Promise<unknown>,
): Promise<number> {
  const orders = Array.from({ length: records }, (_, id) => makeOrder(id));
  const [actual, expected] = [0, 1].map(() => ({ received: 0, checksum: 0 }));
  for (const order of orders) count(expected, toBill(order));
  const started = performance.now();
  await send(orders, actual);
  const ms = performance.now() - started;
  verify(actual, expected);
  return ms;
}

async function sendThroughJob(orders: Order[], tally: Tally): Promise<void> {
  for await (const bill of billing.stream({}, { inputs: { orders }, keepAliveMs }))
    count(tally, bill);
}

export const throughJob = (records: number) => roundTrip(records, sendThroughJob);

let pool: import('piscina').Piscina | undefined;

export async function throughPiscina(records: number): Promise<number> {
  // Not at the top: the job's threads load this module too.
  const { Piscina } = await import('piscina');
  const threads = availableParallelism();
  const warm = (pool ??= new Piscina({
    filename: new URL('orders.js', import.meta.url).href,
    name: 'toBills',
    minThreads: threads,
    maxThreads: threads,
    concurrentTasksPerWorker: BATCHES_PER_THREAD,
  }));
  return roundTrip(records, (orders, tally) => {
    let next = 0;
    async function feed(): Promise<void> {
      while (next < records) {
        const bills: Bill[] = await warm.run(orders.slice(next, (next += BATCH)));
        for (const bill of bills) count(tally, bill);
      }
    }
    return Promise.all(Array.from({ length: threads * BATCHES_PER_THREAD }, feed));
  });
}

export async function loopDelayP99(records: number): Promise<number> {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  await roundTrip(records, (orders, tally) => {
    delays.enable();
    return sendThroughJob(orders, tally).finally(() => delays.disable());
  });
  return delays.percentile(99) / 1e6;
}

async function timeTinyJob(): Promise<number> {
  const started = performance.now();
  const squares = await tiny.collect({}, { keepAliveMs: TINY_KEEP_MS });
  const ms = performance.now() - started;
  deepStrictEqual(new Set(squares), new Set([1, 4, 9, 16]));
  return ms;
}

/** Times a run on new threads and the one after it, and lets those threads expire. */
export async function firstAndSecondRun(): Promise<[number, number]> {
  const times: [number, number] = [await timeTinyJob(), await timeTinyJob()];
  await sleep(TINY_KEEP_MS * 2);
  return times;
}
