import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as jobs from '../fixtures/early-end.js';
import { deadline, startFor, tinyRings } from '../support/jobs.js';
import { SharedCount } from '../support/latch.js';
import { scratchFolder } from '../support/paths.js';

test('take ends an endless call of end', deadline, async ({ signal }) => {
  assert.deepEqual(await jobs.endlessEnd.collect({}, { parallelism: 1, signal }), [0, 1, 2]);
});

test('a checkpoint does not save spooled records that take has refused', deadline, async (t) => {
  const options = { parallelism: 1, checkpoint: { dir: scratchFolder(t) }, signal: t.signal };
  const run = await jobs.takeOverSpool.execute({}, options);
  assert.equal(run.counters.taken, 2999);
});

test('take ends a step that has just filled up with stuck calls', deadline, async ({ signal }) => {
  const params = { stages: new SharedCount().buffer };
  const records = await jobs.takeAfterStuckCalls.collect(params, { parallelism: 1, signal });
  assert.deepEqual(records, ['only']);
});

for (const step of jobs.unwantedSteps) {
  for (const setup of [{ parallelism: 1 }, { parallelism: 2, singleThread: true }]) {
    test(
      `${step} and take hold up no other branch: ${JSON.stringify(setup)}`,
      deadline,
      async (t) => {
        const options = { ...setup, ...tinyRings, signal: t.signal };
        const { counters } = await jobs.takeBesideSink.execute({ step, count: 200_000 }, options);
        assert.equal(counters.seen, 200_000);
      },
    );
  }
}

test('stateEntries counts what a combiner holds', deadline, async (t) => {
  let onProgress;
  const counted = new Promise((resolve) => {
    // The entries are shown at a flush, which may come after the records have been counted.
    onProgress = ({ subtasks }) => {
      const entries = subtasks.reduce((sum, { stateEntries }) => sum + stateEntries, 0);
      if (subtasks[0].recordsIn === 50 && entries >= 50) resolve(entries);
    };
  });
  startFor(t, jobs.combining, { keys: 50 }, { parallelism: 2, singleThread: true, onProgress });
  assert.equal(await counted, 50);
});
