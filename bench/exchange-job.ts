// Records cross one unchained edge, through the public API with default options.
import { defineJob, type Context, type DataStream } from 'millrace';
import { partitionByHash, shapes, type Shape, type ShapeName } from './shapes.js';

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
  shape: ShapeName;
  /** Sending subtasks. */
  up: number;
  /** Receiving subtasks. */
  down: number;
  /** Records made, by all senders together. */
  records: number;
}

/** One `process.hrtime.bigint()` slot per subtask, in shared memory. */
interface Clock {
  starts: SharedArrayBuffer;
  ends: SharedArrayBuffer;
}

const exchangeJob = defineJob(import.meta.url, (env, params: Exchange & Clock) => {
  const { strategy, up, down, records } = params;
  const shape: Shape = shapes[params.shape];
  const { make, digest } = shape;
  const starts = new BigInt64Array(params.starts);
  const ends = new BigInt64Array(params.ends);
  let count = 0;
  let checksum = 0;

  const source = env
    .generate(records, (index) => {
      // Subtask i makes record i first.
      if (index < up) starts[index] = process.hrtime.bigint();
      return make(index);
    })
    .setParallelism(up);

  routes[strategy](source, shape)
    .addSink({
      write(record: unknown) {
        count++;
        checksum = (checksum + digest(record)) | 0;
      },
      end(ctx: Context) {
        ends[ctx.subtaskIndex] = process.hrtime.bigint();
        ctx.counter('received').add(count);
        ctx.counter('checksum').add(checksum >>> 0);
      },
    })
    .setParallelism(down)
    .disableChaining();
});

/**
 * Runs one exchange on fresh threads, and gives the milliseconds from the first record made to the
 * last sink's end. Throws unless the sinks got what was sent.
 */
export async function timeExchange(exchange: Exchange): Promise<number> {
  const { strategy, shape, up, down, records } = exchange;
  const starts = new SharedArrayBuffer(Math.min(up, records) * BigInt64Array.BYTES_PER_ELEMENT);
  const ends = new SharedArrayBuffer(down * BigInt64Array.BYTES_PER_ELEMENT);
  const { counters } = await exchangeJob.execute({ ...exchange, starts, ends });

  const copies = strategy === 'broadcast' ? down : 1;
  const count = records * copies;
  const checksum = Math.imul(expectedChecksum(shape, records), copies);
  if (counters.received !== count || (counters.checksum | 0) !== checksum) {
    throw new Error(
      `${strategy}/${shape}: expected ${count} records with checksum ${checksum}, ` +
        `but got ${counters.received} with checksum ${counters.checksum | 0}.`,
    );
  }

  const first = new BigInt64Array(starts).sort()[0];
  const last = new BigInt64Array(ends).sort()[down - 1];
  return Number(last - first) / 1e6;
}

const checksums = new Map<string, number>();

/** The sum of the digests, from a plain loop that the engine has no part in. */
function expectedChecksum(shape: ShapeName, records: number): number {
  const name = `${shape}/${records}`;
  let checksum = checksums.get(name);
  if (checksum === undefined) {
    const { make, digest }: Shape = shapes[shape];
    checksum = 0;
    for (let i = 0; i < records; i++) checksum = (checksum + digest(make(i))) | 0;
    checksums.set(name, checksum);
  }
  return checksum;
}
