import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { numbers } from '../fixtures/library.js';
import { deadline, range, tinyRings } from '../support/jobs.js';
import { SharedCount } from '../support/latch.js';

async function readAll(run, onRecord = () => {}) {
  const records = [];
  for await (const record of run) {
    records.push(record);
    await onRecord(record);
  }
  return records;
}

test('it gives every record in order, and then a result', deadline, async () => {
  const run = numbers.stream({ count: 20_000 }, tinyRings);
  assert.deepEqual(await readAll(run), range(20_000));
  assert.equal((await run.result).stopped, false);
});

test('calls of next that overlap are answered in turn', deadline, async () => {
  const iterator = numbers.stream({ count: 3 })[Symbol.asyncIterator]();
  const steps = await Promise.all(range(5).map(() => iterator.next()));
  assert.deepEqual(
    steps.map(({ value }) => value),
    [0, 1, 2, undefined, undefined],
  );
});

for (const [size, padding, most] of [
  ['small', 0, 2000],
  ['large', 100_000, 40],
]) {
  test(`the job waits for a reader of ${size} records`, deadline, async (t) => {
    const made = new SharedCount();
    const run = numbers.stream({ made: made.buffer, padding }, tinyRings);
    t.after(() => run.cancel());
    const ahead = await made.settled();
    assert.ok(ahead < most, `${ahead} records were made`);
    const iterator = run[Symbol.asyncIterator]();
    for (let i = 0; i < most * 2; i++) assert.equal((await iterator.next()).done, false);
  });
}

test('leaving the loop cancels the job, and waits for it to close', deadline, async () => {
  const closed = new SharedCount();
  const run = numbers.stream({ closed: closed.buffer });
  for await (const n of run) if (n === 5) break;
  assert.equal(closed.value, 1);
  await assert.rejects(run.result, { name: 'AbortError' });
});

test('a failure waits for the loop, and is no unhandled rejection', deadline, async () => {
  const closed = new SharedCount();
  const run = numbers.stream({ failAt: 3, closed: closed.buffer });
  await closed.reached(1);
  // The duration stands still once the job has ended.
  for (let before; before !== (before = run.metrics().durationMs);) await setImmediate();
  await assert.rejects(readAll(run), { name: 'JobError', message: /no more/ });
});

test("a signal ends the loop at once, with the signal's reason", deadline, async () => {
  const abort = new AbortController();
  const reason = new Error('client left');
  let last;
  const reading = readAll(numbers.stream({}, { signal: abort.signal }), (n) => {
    last = n;
    if (n === 3000) abort.abort(reason);
  });
  await assert.rejects(reading, reason);
  assert.equal(last, 3000);
});

test('stop may be awaited inside the loop, and loses nothing', deadline, async () => {
  const made = new SharedCount();
  const run = numbers.stream({ made: made.buffer });
  const records = await readAll(run, (n) => n === 5000 && run.stop());
  assert.deepEqual(records, range(made.value));
  assert.equal((await run.result).stopped, true);
});
