// Checked by `npm run typecheck`, and never run. No cast may be needed anywhere in this file.
import { Readable } from 'node:stream';
import { defineJob, type JobResult, outputTag, untilEnd } from 'millrace';

type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
/** Compiles only if the value has exactly this type, so `any` does not pass. */
declare function exactly<Expected>(): <Actual>(
  value: Actual,
  ...mismatch: Same<Actual, Expected> extends true ? [] : [never]
) => void;

interface Order {
  city: string;
  prices: number[];
}

const free = outputTag<string>('free');

const totals = defineJob(import.meta.url, (env, params: { rate: number }) => {
  const items = env
    .fromInput<Order | null>('orders')
    .filter((order) => order !== null)
    .balance()
    .flatMap(({ city, prices }) => prices.map((price) => ({ city, price: price * params.rate })));
  items.sideOutput(free).addSink((city) => exactly<string>()(city));
  return items
    .inOrder()
    .keyBy((item) => item.city)
    .window(untilEnd())
    .sum('price')
    .map(({ key, value }) => ({ city: key, total: value }));
});

type Total = { city: string; total: number };
const inputs = { a: [1], b: new Set([1]), c: Readable.from([1]), d: new ReadableStream<number>() };

exactly<Total[]>()(await totals.collect({ rate: 1 }, { inputs }));
const run = totals.stream({ rate: 1 }, { keepAliveMs: 1, singleThread: true });
for await (const total of run) exactly<Total>()(total);
exactly<JobResult>()(await run.stop());

// @ts-expect-error: the params are required
totals.stream();
// @ts-expect-error: rate is a number
totals.stream({ rate: '1' });
// @ts-expect-error: a number is no input
totals.stream({ rate: 1 }, { inputs: { orders: 1 } });
defineJob(import.meta.url, (env) =>
  // @ts-expect-error: an order has no such field
  env.fromInput<Order>('orders').map((order) => order.town),
);
