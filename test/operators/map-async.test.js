import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { defineJob } from 'millrace';
import { mapAsyncOperator } from '#internal/operators/map-async.js';
import { flaky, jittery, overtaking, stalled, stuck } from '../fixtures/map-async.js';
import { handFlow, handHost } from '../support/host.js';
import { ascending, deadline, range, startFor, tinyRings } from '../support/jobs.js';
import { SharedCount, SharedLatch } from '../support/latch.js';

const single = { parallelism: 1, ...tinyRings };
const numbersOf = (results) => results.map(([n]) => n);

test('results keep their order, within the concurrency', deadline, async () => {
  for (const concurrency of [undefined, 5]) {
    const results = await jittery.collect({ count: 1000, options: { concurrency } }, single);
    assert.deepEqual(numbersOf(results), range(1000));
    assert.equal(results.at(-1)[2], concurrency ?? 1);
  }
});

test('inOrder merges parallel calls', deadline, async () => {
  const params = { count: 20_000, options: { concurrency: 16 }, merge: true };
  const results = await jittery.collect(params, { parallelism: 3, ...tinyRings });
  assert.deepEqual(numbersOf(results), range(20_000));
});

test('unordered results leave as they come', deadline, async () => {
  assert.deepEqual(await overtaking.collect({}, single), [1, 0]);
});

test('the key is still right after an await', deadline, async () => {
  const params = { count: 1000, keyed: true, options: { concurrency: 8, ordered: false } };
  const results = await jittery.collect(params, { parallelism: 2 });
  assert.deepEqual(numbersOf(results).sort(ascending), range(1000));
  for (const [n, key] of results) assert.equal(key, n % 7);
});

test('each attempt has its own signal, and a late answer is ignored', deadline, async () => {
  const results = await flaky.collect({ retries: 2 }, single);
  assert.deepEqual(results, [['open', 'TimeoutError', false], 'end']);
});

test('the last failure fails the job', deadline, async () => {
  await assert.rejects(flaky.collect({}, single), { operator: 'Map Async', message: /refused/ });
  await assert.rejects(flaky.collect({ retries: 1 }, single), /50 ms, on attempt 2 of 2/);
});

test('a stuck call bounds the work behind it, and cancel aborts it', deadline, async (t) => {
  const [calls, aborted] = [new SharedCount(), new SharedLatch()];
  const run = startFor(t, stuck, { calls: calls.buffer, aborted: aborted.buffer }, single);
  await calls.reached(12);
  await calls.settled();
  run.cancel();
  await assert.rejects(run.result, { name: 'AbortError' });
  assert.deepEqual([calls.value, aborted.value], [12, 1]);
});

test('backpressure does not count against the timeout', deadline, async () => {
  const runs = [true, false].map((chained) => stalled.execute({ chained }, single));
  for (const { counters } of await Promise.all(runs)) assert.equal(counters.written, 40);
});

test('a call that starts after others still times out, and not early', deadline, async () => {
  const timeoutMs = 60;
  const job = defineJob(import.meta.url, (env) =>
    env.fromElements(0, 1, 2).mapAsync(
      async (n, { attempt, signal }) => {
        if (n === 0) return sleep(timeoutMs / 2, timeoutMs);
        if (attempt > 1) return waitedMs;
        const start = performance.now();
        signal.onabort = () => (waitedMs = performance.now() - start);
        return new Promise(() => {});
      },
      { timeoutMs, retries: 3 },
    ),
  );
  let waitedMs;
  for (const ms of await job.collect({}, { singleThread: true, parallelism: 1 })) {
    assert.ok(ms > timeoutMs * 0.75, `${ms} ms`);
  }
});

test('bad options are refused', () => {
  for (const options of [
    { concurrency: 0 },
    { timeoutMs: 2 ** 31 },
    { retry: 1 },
    { ordered: 0 },
  ]) {
    assert.throws(() => mapAsyncOperator((n) => n, options), { name: 'PlanError' });
  }
});

for (const ordered of [true, false]) {
  test(`signals are fences, and time follows each record (ordered: ${ordered})`, async () => {
    const seen = [];
    const answers = [];
    const operator = mapAsyncOperator(
      (n) => new Promise((resolve) => answers.push(() => resolve(n))),
      { concurrency: 4, ordered },
    ).create(
      handHost({
        flow: handFlow({ hold() {} }),
        out: {
          push: (n, { timestamp }) => seen.push(`${n}@${timestamp}`),
          signal: (_, n) => seen.push(`mark ${n}`),
        },
      }),
    );
    for (const n of range(4)) {
      operator.push(n, { timestamp: n * 10, watermark: -Infinity });
      if (n % 2 === 1) operator.signal(0, n);
    }
    assert.equal(answers.length, 4);
    for (const answer of answers.toReversed()) {
      answer();
      await nextTurn();
      operator.resume();
    }
    const expected = ordered
      ? ['0@0', '1@10', 'mark 1', '2@20', '3@30', 'mark 3']
      : ['1@10', '0@0', 'mark 1', '3@30', '2@20', 'mark 3'];
    assert.deepEqual(seen, expected);
    assert.equal(operator.pending(), false);
  });
}
