import assert from 'node:assert/strict';
import { test } from 'node:test';
import { placed, stuck } from '../fixtures/balance.js';
import { ascending, deadline, range, startFor, tinyRings } from '../support/jobs.js';
import { SharedCount, SharedLatch } from '../support/latch.js';

/** The stuck subtask has two batches of at most 256 from each sender. */
const MOST_DELAYED = 1024;

for (const [name, params, options] of [
  ['the first record', { senders: 1, stuckAt: 0 }, { parallelism: 2 }],
  ['a record deep in a fast stream', { senders: 1, stuckAt: 30_000 }, { parallelism: 2 }],
  ['a record of one of two senders', { senders: 2, stuckAt: 501 }, { parallelism: 3 }],
  ['a record in a tiny ring', { senders: 1, stuckAt: 77 }, { parallelism: 2, ...tinyRings }],
]) {
  test(`balance lets the stream pass ${name} while it is stuck`, deadline, async (t) => {
    const [count, done, release] = [50_000, new SharedCount(), new SharedLatch()];
    t.after(() => release.open());
    const shared = { done: done.buffer, release: release.buffer };
    const run = startFor(t, stuck, { count, ...params, ...shared }, options);
    await done.reached(count - MOST_DELAYED, 10_000);
    assert.ok(done.value < count);
    release.open();
    await run.result;
    assert.equal(done.value, count);
  });
}

for (const [name, params, options] of [
  ['from one sender', { count: 5000, senders: 1 }, {}],
  ['from three senders through tiny rings', { count: 5000, senders: 3 }, tinyRings],
  ['that is larger than a ring', { count: 40, senders: 2, padding: 5000 }, tinyRings],
  ['on a single thread', { count: 5000, senders: 2 }, { singleThread: true }],
  ['of a stream shorter than a batch', { count: 1, senders: 2 }, {}],
]) {
  test(`balance delivers once each record ${name}`, deadline, async () => {
    const records = await placed.collect(params, { parallelism: 2, ...options });
    assert.deepEqual(records.map(({ index }) => index).sort(ascending), range(params.count));
    assert.ok(records.every(({ length }) => length === (params.padding ?? 0)));
  });
}
