// Records cross one unchained edge, through the public API with default options.
import { defineJob } from '../api/job.js';
import { specialise } from '../core/specialise.js';
import type { RunOptions } from '../engine/options.js';
import type { Context } from '../operators/context.js';
import { AllocationMeter, type PhaseWord } from './allocation-meter.js';
import { startingClock, tallySink, timeJob, type Clock, type Tally } from './checked-run.js';
import { routes, type StrategyName } from './routes.js';
import type { Event, Shape } from './shapes.js';
import type { AnyShapeName } from './varied-shapes.js';
import { shapeOf, type Workload } from './workload.js';

export interface Subtasks {
  /** Sending subtasks. */
  up: number;
  /** Receiving subtasks. */
  down: number;
}

export interface Edge extends Workload, Subtasks {
  strategy: StrategyName;
}

/** A fixed number of records over an edge. */
export interface Exchange extends Edge {
  shape: AnyShapeName;
  /** Records made, by all senders together. */
  records: number;
  /** Trivial maps chained before the edge. */
  maps?: number;
  /** Each record gets a timestamp of its own, and moves the watermark on. It must have an `id`. */
  stamped?: boolean;
}

type Params = Edge &
  Pick<Exchange, 'records' | 'maps' | 'stamped'> & { clock: Clock; phase?: PhaseWord };

// Once bundled, import.meta.url is a shared chunk, and only the entry loads all that the job needs.
const ENTRY = new URL('exchange-job.js', import.meta.url).href;

export const exchangeJob = defineJob(ENTRY, (env, params: Params) => {
  const { strategy, up, down, records, maps = 0, stamped, clock, phase } = params;
  const shape = shapeOf(params);
  const make = startingClock(clock, up, shape.make);
  const sink = tallySink(clock, shape.digest);

  let stream = env.generate(records, phase ? meteredSource(make, phase) : make).setParallelism(up);
  for (let i = 0; i < maps; i++) stream = stream.map((record) => record).setParallelism(up);
  if (stamped)
    stream = stream.assignTimestamps((event) => (event as Event).id + 1.7e12, {
      outOfOrdernessMs: 0,
    });

  const receivers = routes[strategy](stream, shape)
    .addSink(phase ? meteredSink(sink, phase) : sink)
    .setParallelism(down);
  // Chained, `forward` would have no edge. Allocation is counted by thread, so the sides must not share one.
  if (strategy === 'forward' || phase) receivers.disableChaining();
});

function meteredSource(make: Shape['make'], phase: PhaseWord) {
  const meter = new AllocationMeter(phase, 'sender');
  return (index: number, ctx: Context): unknown => {
    meter.count(ctx);
    return make(index);
  };
}

function meteredSink({ write, end }: ReturnType<typeof tallySink<unknown>>, phase: PhaseWord) {
  const meter = new AllocationMeter(phase, 'receiver');
  return {
    write(record: unknown, ctx: Context) {
      meter.count(ctx);
      write(record);
    },
    end(ctx: Context) {
      meter.finish(ctx);
      end(ctx);
    },
  };
}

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

/** What the sinks must get, from a plain loop that the engine has no part in. */
export const tallyOf = (exchange: Exchange): Tally => tallyOfSenders(exchange, [exchange.records]);

/** The same, once sender i of n has made `made[i]` of the records i, i + n, ... */
export function tallyOfSenders(edge: Edge, made: readonly number[]): Tally {
  const { make, digest } = shapeOf(edge);
  const sum = specialise(sumDigests);
  let records = 0;
  let checksum = 0;
  for (const [first, count] of made.entries()) {
    records += count;
    checksum += sum(make, digest, first, made.length, count);
  }
  const copies = copiesOf(edge);
  return { received: records * copies, checksum: Math.imul(checksum, copies) };
}

/** How many receivers get each record. */
export const copiesOf = ({ strategy, down }: Edge): number => (strategy === 'broadcast' ? down : 1);

function sumDigests(
  make: Shape['make'],
  digest: Shape['digest'],
  first: number,
  step: number,
  count: number,
): number {
  let sum = 0;
  for (let i = 0; i < count; i++) sum = (sum + digest(make(first + i * step))) | 0;
  return sum;
}
