import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { deadline } from '../support/jobs.js';

// New threads then optimise in line. A background compiler may not be done before the measuring is.
setFlagsFromString('--no-concurrent-recompilation');

async function assertNoAllocation(strategyName, shape, writes) {
  const workerData = { strategyName, shape, writes };
  const worker = new Worker(new URL('allocation-cases.js', import.meta.url), { workerData });
  const [bytes] = await once(worker, 'message');
  assert.ok(bytes < 0.05, `${strategyName} on ${shape} allocates ${bytes} bytes a record`);
}

test('no partitioner allocates', deadline, async () => {
  for (const name of [
    'shuffle',
    'rebalance',
    'rescale',
    'broadcast',
    'global',
    'forward',
    'custom',
  ]) {
    await assertNoAllocation(name, 'event', false);
  }
  for (const shape of ['integer', 'float', 'long', 'bigint', 'string', 'tuple', 'event']) {
    await assertNoAllocation('keyBy', shape, false);
  }
});

test(
  'writing numbers, strings, tuples and flat objects to a ring allocates nothing',
  deadline,
  async () => {
    for (const shape of ['integer', 'float', 'string', 'longString', 'tuple', 'event']) {
      await assertNoAllocation('keyBy', shape, true);
    }
    await assertNoAllocation('rebalance', 'event', true);
  },
);

test('the check fails on a control that does allocate', deadline, async () => {
  await assert.rejects(assertNoAllocation('control', 'string', false), /allocates/);
  await assert.rejects(assertNoAllocation('control', 'string', true), /allocates/);
});
