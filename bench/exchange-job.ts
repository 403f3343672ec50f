// Records cross one unchained edge, through the public API with default options.
import { defineJob, type DataStream, type RunOptions } from 'millrace';
import { startingClock, tallySink, timeJob, type Clock, type Tally } from './checked-run.js';
import { partitionByHash, shapes, type Shape } from './shapes.js';
import { variedShapes } from './varied-shapes.js';

export const allShapes = { ...shapes, ...variedShapes };

const routes = {
  keyBy: (stream, shape) => stream.keyBy(shape.keyOf),
  shuffle: (stream) => stream.shuffle(),
  rebalance: (stream) => stream.rebalance(),
  rescale: (stream) => stream.rescale(),
  broadcast: (stream) => stream.broadcast(),
  global: (stream) => stream.global(),
  forward: (stream) => stream.forward(),
  custom: (stream, shape) => stream.partitionCustom(partitionByHash(shape), shape.keyOf),
} satisfies Record<string, (stream: DataStream<unknown>, shape: Shape) => DataStream<unknown>>;

export type StrategyName = keyof typeof routes;
export const strategyNames = Object.keys(routes) as StrategyName[];

export interface Exchange {
  strategy: StrategyName;
  shape: keyof typeof allShapes;
  /** Sending subtasks. */
  up: number;
  /** Receiving subtasks. */
  down: number;
  /** Records made, by all senders together. */
  records: number;
  /** Trivial maps chained before the edge. */
  maps?: number;
}

const exchangeJob = defineJob(import.meta.url, (env, params: Exchange & { clock: Clock }) => {
  const { strategy, up, down, records, maps = 0, clock } = params;
  const shape: Shape = allShapes[params.shape];

  let stream = env.generate(records, startingClock(clock, up, shape.make)).setParallelism(up);
  for (let i = 0; i < maps; i++) stream = stream.map((record) => record).setParallelism(up);

  routes[strategy](stream, shape)
    .addSink(tallySink(clock, shape.digest))
    .setParallelism(down)
    .disableChaining();
});

/**
 * Runs one exchange on fresh threads, and gives the milliseconds from the first record made to the
 * last sink's end. Throws unless the sinks got what was sent.
 */
export function timeExchange(
  exchange: Exchange,
  expected = tallyOf(exchange),
  options?: RunOptions,
): Promise<number> {
  return timeJob(exchangeJob, exchange, expected, options);
}

const checksums = new Map<string, number>();

/** What the sinks must get, from a plain loop that the engine has no part in. */
export function tallyOf({ strategy, shape, down, records }: Exchange): Tally {
  const name = `${shape}/${records}`;
  let checksum = checksums.get(name);
  if (checksum === undefined) {
    const { make, digest }: Shape = allShapes[shape];
    checksum = 0;
    for (let i = 0; i < records; i++) checksum = (checksum + digest(make(i))) | 0;
    checksums.set(name, checksum);
  }
  const copies = strategy === 'broadcast' ? down : 1;
  return { received: records * copies, checksum: Math.imul(checksum, copies) };
}
