import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineJob } from 'millrace';
import {
  neverReached,
  oddsThenEvens,
  orderedHalves,
  slowFirst,
  thenEndless,
  three,
  twice,
} from '../fixtures/concat.js';
import { ascending, deadline, range, tinyRings } from '../support/jobs.js';
import { SharedCount } from '../support/latch.js';

const count = 20_000;
const [evens, odds] = [0, 1].map((rest) => range(count).filter((n) => n % 2 === rest));

for (const [mode, more] of Object.entries({
  'tiny rings': tinyRings,
  'a single thread': { singleThread: true },
})) {
  const collect = (t, job, params) =>
    job.collect({ count, ...params }, { parallelism: 2, signal: t.signal, ...more });

  test(`concat gives its streams one after another, with ${mode}`, deadline, async (t) => {
    assert.deepEqual(await collect(t, three), ['header', ...range(count), 'footer']);
  });

  test(`concat takes both sides from one source, with ${mode}`, deadline, async (t) => {
    assert.deepEqual(await collect(t, oddsThenEvens), [...odds, ...evens]);
    assert.deepEqual(await collect(t, orderedHalves), [...odds, ...evens]);
  });

  test(`concat waits for every subtask of the first side, with ${mode}`, deadline, async (t) => {
    const records = await collect(t, oddsThenEvens, { parallel: true });
    assert.deepEqual(records.slice(0, odds.length).sort(ascending), odds);
    assert.deepEqual(records.slice(odds.length).sort(ascending), evens);
  });

  test(`concat joins a stream to itself, with ${mode}`, deadline, async (t) => {
    const once = range(count).map((id) => ({ id, text: `record ${id}` }));
    assert.deepEqual(await collect(t, twice), [...once, ...once]);
  });

  test(`take ends an endless side of a concat, with ${mode}`, deadline, async (t) => {
    assert.deepEqual(await collect(t, thenEndless), ['header', 0, 1]);
    assert.deepEqual(await collect(t, neverReached), [0, 1, 2]);
  });
}

test('concat holds back a second side that is ready first', deadline, async () => {
  const params = { buffer: new SharedCount().buffer };
  assert.deepEqual(await slowFirst.collect(params, { parallelism: 2 }), [1, 2, 3, 4]);
});

test('concat refuses what is not a stream', () => {
  const job = defineJob(import.meta.url, (env) => env.fromElements(1).concat([2]));
  assert.throws(() => job.plan(), { name: 'PlanError', message: /concat/ });
});
