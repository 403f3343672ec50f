// Measures a partitioner alone. It runs as a job only to get a fresh thread, where V8 has seen no
// other strategy or shape and modules load as they do for any job.
import { Bench } from 'tinybench';
import { defineJob } from '../api/job.js';
import { broadcast } from '../partitioning/broadcast.js';
import { custom } from '../partitioning/custom.js';
import { forward } from '../partitioning/forward.js';
import { global } from '../partitioning/global.js';
import { keyBy } from '../partitioning/key-by.js';
import { subtaskForKey } from '../partitioning/key-groups.js';
import { rebalance } from '../partitioning/rebalance.js';
import { rescale } from '../partitioning/rescale.js';
import { shuffle } from '../partitioning/shuffle.js';
import { bytesPerCall } from './allocated-bytes.js';
import type { StrategyName } from './routes.js';
import { statisticsOf } from './sampling.js';
import { partitionByHash } from './shapes.js';
import { shapeOf, type Workload } from './workload.js';

export const CHANNELS = 4;
/** Records are made beforehand, so that making them is not counted. A power of two. */
const POOL = 1 << 14;
const CALLS_PER_SAMPLE = 1 << 17;

/** The answers, a bit each, of the strategies that do not spread records over every channel. */
const FIXED_ANSWERS: Partial<Record<StrategyName, number>> = {
  global: 1 << 0,
  forward: 1 << 0,
  broadcast: 1 << 0, // Its channels share one ring.
};

interface Case extends Workload {
  strategy: StrategyName;
}

export interface PartitionerCost {
  nsPerRecord: number;
  bytesPerRecord: number;
}

function measure({ strategy, ...workload }: Case): PartitionerCost {
  const shape = shapeOf(workload);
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

  const bytesPerRecord = bytesPerCall(run, CALLS_PER_SAMPLE);
  const bench = new Bench({ time: 40, iterations: 5, warmup: false, throws: true });
  const [task] = bench.add(strategy, () => run(CALLS_PER_SAMPLE), { async: false }).runSync();

  let expected = FIXED_ANSWERS[strategy] ?? (1 << CHANNELS) - 1;
  if (strategy === 'keyBy' || strategy === 'custom') {
    // Few keys may leave a channel out.
    const place = strategy === 'keyBy' ? subtaskForKey : partitionByHash(shape);
    expected = 0;
    for (const record of records) expected |= 1 << place(shape.keyOf(record), CHANNELS);
  }
  if (seen !== expected) {
    throw new Error(`${strategy} chose channels ${seen.toString(2)}, not ${expected.toString(2)}.`);
  }
  return { nsPerRecord: (statisticsOf(task).p50 * 1e6) / CALLS_PER_SAMPLE, bytesPerRecord };
}

// The build's entry, as in exchange-job.ts.
const ENTRY = new URL('partitioner-job.js', import.meta.url).href;

const partitionerJob = defineJob(ENTRY, (env, params: Case) =>
  env.setParallelism(1).generate(1, () => measure(params)),
);

export async function measurePartitioner(
  params: Case,
  signal?: AbortSignal,
): Promise<PartitionerCost> {
  const [cost] = await partitionerJob.collect(params, { signal });
  return cost;
}
