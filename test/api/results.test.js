import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { echoParams, measured } from '../fixtures/control.js';
import { deadline, startFor } from '../support/jobs.js';
import { SharedLatch } from '../support/latch.js';

test('a result holds the counters and what each subtask and channel did', deadline, async () => {
  const result = await measured.execute({}, { name: 'measured', parallelism: 2 });
  assert.deepEqual([result.name, result.stopped], ['measured', false]);
  assert.deepEqual(result.counters, { seen: 50, total: 1225 + 50 * 2 ** 32, pauses: 25 });

  const [source, ...slow] = result.subtasks;
  assert.match(source.name, /numbers -> half$/);
  assert.deepEqual([source.operators.length, source.recordsIn, source.recordsOut], [2, 100, 50]);
  assert.deepEqual(
    slow.map(({ name, index, parallelism, recordsIn }) => [name, index, parallelism, recordsIn]),
    [0, 1].map((index) => ['slow', index, 2, 25]),
  );
  for (const { busyMs, idleMs, blockedMs } of slow) {
    assert.ok(busyMs >= 40 && idleMs >= 0 && blockedMs >= 0, `${[busyMs, idleMs, blockedMs]}`);
    assert.ok(busyMs + idleMs + blockedMs <= result.durationMs + 5);
  }

  const channels = [0, 1].map((to) => ({ from: 0, to, records: 25 }));
  assert.deepEqual(result.edges, [{ from: 'half', to: 'slow', strategy: 'REBALANCE', channels }]);
});

test('metrics show progress while the job runs', deadline, async (t) => {
  const gate = new SharedLatch();
  const run = startFor(t, measured, { gate: gate.buffer }, { parallelism: 1 });
  const progress = ({ counters, subtasks }) => `${counters.seen} ${subtasks[1].recordsIn}`;
  while (progress(run.metrics()) !== '50 50') await sleep(5, null, { signal: t.signal });
  gate.open();
  assert.deepEqual((await run.result).counters, run.metrics().counters);
});

test('runs of one job at the same time keep their own params', deadline, async () => {
  const params = [{ when: new Date(5), ids: new Set([1n]) }, { text: 'other' }];
  const results = await Promise.all(params.map((value) => echoParams.collect(value)));
  assert.deepEqual(results.flat(), params);
});

test('params changed after the start do not reach the job', deadline, async () => {
  const params = { list: [1] };
  const records = echoParams.collect(params);
  params.list.push(2);
  assert.deepEqual(await records, [{ list: [1] }]);
});
