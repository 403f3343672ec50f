import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { threads, variable } from '../fixtures/library.js';
import { linesOf, nodeOutput } from '../support/child.js';
import { ascending, deadline } from '../support/jobs.js';
import { SharedCount, SharedLatch } from '../support/latch.js';
import { fixture } from '../support/paths.js';

const warm = { keepAliveMs: 60_000 };
const idsOf = async (params, options = warm) =>
  (await threads.collect(params, options)).sort(ascending);
const assertApart = (a, b) => assert.equal(new Set([...a, ...b]).size, 4);

const exited = new Set();
process.on('worker', (worker) => {
  const { threadId } = worker;
  worker.once('exit', () => exited.add(threadId));
});

test('warm threads serve the next run, and let the process exit', deadline, async () => {
  const [first, second] = linesOf(await nodeOutput([fixture('programs/stay-warm.js')]));
  assert.match(first, /^\d+,\d+$/);
  assert.equal(second, first);
});

test('they expire, and a run without the option gets fresh ones', deadline, async () => {
  const brief = await idsOf({}, { keepAliveMs: 1 });
  await sleep(5);
  const kept = await idsOf({});
  assertApart(brief, kept);
  assertApart(kept, await idsOf({}, {}));
  assert.deepEqual(await idsOf({}), kept);
});

test('the threads of a failed or cancelled run are not used again', deadline, async () => {
  const first = await idsOf({});
  await assert.rejects(idsOf({ fail: true }), /asked to/);
  const second = await idsOf({});
  assertApart(first, second);
  const meet = new SharedCount();
  const run = threads.start({ meet: meet.buffer }, warm);
  await meet.reached(2);
  run.cancel();
  meet.add(2);
  await assert.rejects(run.result, { name: 'AbortError' });
  assertApart(second, await idsOf({}));
});

test(
  'a thread that dies while it is idle does not fail the next run',
  deadline,
  async ({ signal }) => {
    const exit = new SharedLatch();
    const first = await idsOf({ exitLater: exit.buffer });
    exit.open();
    while (!first.some((id) => exited.has(id))) await sleep(5, null, { signal });
    assertApart(first, await idsOf({}));
  },
);

test('runs that overlap have threads of their own', deadline, async () => {
  await idsOf({});
  const { buffer: meet } = new SharedCount();
  assertApart(...(await Promise.all([idsOf({ meet }), idsOf({ meet })])));
});

test('a run sees the environment as it is now', deadline, async () => {
  for (const value of ['one', 'two']) {
    process.env.LIBRARY_TEST = value;
    assert.deepEqual(await variable.collect({}, warm), [value]);
  }
});
