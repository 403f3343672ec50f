// Measures a partitioner alone. It runs as a job only to get a fresh thread, where V8 has seen no
// other strategy or shape and modules load as they do for any job.
import { defineJob } from 'millrace';
import { Bench } from 'tinybench';
import { broadcast } from '#internal/partitioning/broadcast.js';
import { custom } from '#internal/partitioning/custom.js';
import { forward } from '#internal/partitioning/forward.js';
import { global } from '#internal/partitioning/global.js';
import { keyBy } from '#internal/partitioning/key-by.js';
import { rebalance } from '#internal/partitioning/rebalance.js';
import { rescale } from '#internal/partitioning/rescale.js';
import { shuffle } from '#internal/partitioning/shuffle.js';
import { bytesPerCall } from './allocated-bytes.js';
import type { StrategyName } from './exchange-job.js';
import { medianMs } from './report.js';
import { partitionByHash, shapes, type Shape, type ShapeName } from './shapes.js';

export const CHANNELS = 4;
/** Records are made beforehand, so that making them is not counted. A power of two. */
const POOL = 1 << 14;
const CALLS_PER_SAMPLE = 1 << 17;

/** The answers, a bit each, of the strategies that do not spread records over every channel. */
const FIXED_ANSWERS: Partial<Record<StrategyName, number>> = {
  global: 1 << 0,
  forward: 1 << 0,
  broadcast: 1 << -1, // -1 means all channels.
};

interface Case {
  strategy: StrategyName;
  shape: ShapeName;
}

export interface PartitionerCost {
  nsPerRecord: number;
  bytesPerRecord: number;
}

function measure({ strategy, shape: shapeName }: Case): PartitionerCost {
  const shape: Shape = shapes[shapeName];
  const strategies = {
    keyBy: keyBy(shape.keyOf),
    custom: custom(partitionByHash(shape) as Parameters<typeof custom>[0], shape.keyOf),
    shuffle,
    rebalance,
    rescale,
    broadcast,
    global,
    forward,
  };
  const channelCount = strategy === 'forward' ? 1 : CHANNELS;
  const setup = { channelCount, maxParallelism: 128, seed: 1 };
  const partitioner = strategies[strategy].createPartitioner(setup);
  const records = Array.from({ length: POOL }, (_, index) => shape.make(index));

  // One bit per answer seen: this keeps V8 from dropping the calls, and lets us check them.
  let seen = 0;
  const run = (calls: number): void => {
    let bits = 0;
    for (let i = 0; i < calls; i++) bits |= 1 << partitioner.selectChannel(records[i & (POOL - 1)]);
    seen |= bits;
  };

  const bytesPerRecord = bytesPerCall(run);
  const bench = new Bench({ time: 100, iterations: 10, warmup: false, throws: true });
  const [task] = bench.add(strategy, () => run(CALLS_PER_SAMPLE), { async: false }).runSync();

  const expected = FIXED_ANSWERS[strategy] ?? (1 << CHANNELS) - 1;
  if (seen !== expected) {
    throw new Error(`${strategy} chose channels ${seen.toString(2)}, not ${expected.toString(2)}.`);
  }
  return { nsPerRecord: (medianMs(task) * 1e6) / CALLS_PER_SAMPLE, bytesPerRecord };
}

const partitionerJob = defineJob(import.meta.url, (env, params: Case) =>
  env.setParallelism(1).fromElements(params).map(measure),
);

export async function measurePartitioner(params: Case): Promise<PartitionerCost> {
  const [cost] = await partitionerJob.collect(params);
  return cost;
}
