// Each case runs in a thread of its own, as a subtask does, so that no case trains the JIT for another.
import { parentPort, workerData } from 'node:worker_threads';
import { custom } from '#internal/partitioning/custom.js';
import { keyBy } from '#internal/partitioning/key-by.js';
import { bytesPerCall } from '#internal/bench/allocated-bytes.js';
import { loopback } from './loopback.js';

const { strategyName, shape, writes } = workerData;
const make = {
  integer: (i) => i,
  float: (i) => i + 0.25,
  long: (i) => 2 ** 40 + i,
  bigint: (i) => BigInt(i) << 40n,
  string: (i) => `word-${i}`,
  longString: (i) => `${i}`.padEnd(200, '长'),
  tuple: (i) => [`word-${i}`, i],
  event: (i) => ({
    id: i,
    user: `word-${i}`,
    amount: i + 0.5,
    ts: 1.7e12 + i,
    paid: i > 9,
    note: null,
  }),
}[shape];
// The null keeps the array from storing raw doubles, which reading would have to box.
const records = [...Array.from({ length: 1024 }, (_, i) => make(i)), null];
const keyOf = shape === 'event' ? (event) => event.user : (record) => record;

const leaks = [];
const strategy =
  {
    keyBy: keyBy(keyOf),
    custom: custom((key, count) => key.length % count, keyOf),
    control: keyBy((record) => (leaks[0] = { record }).record),
  }[strategyName] ?? (await import(`#internal/partitioning/${strategyName}.js`))[strategyName];

const partitioner = strategy.createPartitioner({ channelCount: 4, maxParallelism: 128, seed: 1 });
// The code that ends a batch runs too seldom to be optimised, and boxes a number or two. Large rings
// keep that far below the limit, while one object for each hundred records is still far above it.
const { push } = loopback({ channels: 4, bytes: 1 << 22, strategy, decodes: false }).writer;
const step = writes ? push : (record) => (leaks[1] = partitioner.selectChannel(record));

const run = (calls) => {
  for (let i = 0; i < calls; i++) step(records[i & 1023]);
};
parentPort.postMessage(bytesPerCall(run, 300_000));
