import assert from 'node:assert/strict';
import { test } from 'node:test';
import { asyncSink, diary, lifecycle } from '../fixtures/rich-functions.js';
import { assertSameRecords, deadline, startFor, tinyRings } from '../support/jobs.js';
import { SharedCount } from '../support/latch.js';

function startLifecycle(t, params) {
  const [opened, ended, closed] = [new SharedCount(), new SharedCount(), new SharedCount()];
  const buffers = { opened: opened.buffer, ended: ended.buffer, closed: closed.buffer };
  const run = startFor(t, lifecycle, { ...buffers, ...params }, { parallelism: 1, ...tinyRings });
  return { run, opened, ended, closed };
}

test('each subtask has its own function: opened, given records, ended', deadline, async () => {
  assertSameRecords(await diary.collect({}, { parallelism: 2 }), [
    ['open 0 of 2', 1, 2, 'end', 'worker'],
    ['open 1 of 2', 3, 4, 'end', 'worker'],
  ]);
});

test('open, end and close each run once on success', deadline, async (t) => {
  const { run, opened, ended, closed } = startLifecycle(t, { count: 1000 });
  assert.deepEqual((await run.result).counters, { written: 1000 });
  assert.deepEqual([opened.value, ended.value, closed.value], [4, 4, 4]);
});

for (const call of ['map.record', 'write.record', 'filter.end', 'flatMap.close', 'filter.open']) {
  test(`all that opened is closed when ${call} throws`, deadline, async (t) => {
    const { run, opened, closed } = startLifecycle(t, { count: 10_000, failIn: [call] });
    await assert.rejects(run.result, { name: 'JobError', message: new RegExp(`${call} broke`) });
    assert.ok(closed.value >= opened.value, `${opened.value} opened, ${closed.value} closed`);
  });
}

test('a failure skips end, and a throwing close does not hide it', deadline, async (t) => {
  const failIn = ['write.record', 'write.close', 'map.close'];
  const { run, ended, closed } = startLifecycle(t, { count: 1e12, failIn });
  await assert.rejects(run.result, { message: /write\.record broke/ });
  assert.deepEqual([ended.value, closed.value], [0, 4]);
});

test('cancel runs close but not end', deadline, async (t) => {
  const { run, opened, ended, closed } = startLifecycle(t, { count: 1e12 });
  await opened.reached(4);
  run.cancel();
  await assert.rejects(run.result, { name: 'AbortError' });
  assert.deepEqual([ended.value, closed.value], [0, 4]);
});

test("a sink's promise is awaited before the next record and the end", deadline, async () => {
  const { counters } = await asyncSink.execute({}, { parallelism: 1 });
  assert.deepEqual(counters, { written: 100, 'written before end': 100 });
});
