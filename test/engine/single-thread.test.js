import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isMainThread } from 'node:worker_threads';
import { defineJob, untilEnd } from 'millrace';
import { numbers } from '../fixtures/library.js';
import { assertSameRecords, deadline, failureOf, range, tinyRings } from '../support/jobs.js';

const single = { ...tinyRings, singleThread: true, parallelism: 3 };

test(
  'a job defined in a test runs on this thread, with variables per subtask',
  deadline,
  async () => {
    const job = defineJob(import.meta.url, (env, params) => {
      let seen = 0;
      return env.generate(6, () => [isMainThread, ++seen, ++params.calls]);
    });
    assertSameRecords(
      await job.collect({ calls: 0 }, single),
      [1, 1, 1, 2, 2, 2].map((n) => [true, n, n]),
    );
  },
);

test('bursts larger than a ring get through a diamond', deadline, async () => {
  const job = defineJob(import.meta.url, (env) => {
    const bursts = env
      .fromInput('sizes')
      .process((size, ctx) => range(size).forEach((n) => ctx.emit(n)));
    return bursts
      .union(bursts.rebalance().flatMap((n) => [n, n]))
      .keyBy((n) => n)
      .window(untilEnd())
      .count();
  });
  assertSameRecords(
    await job.collect({}, { ...single, inputs: { sizes: [5000, 5000] } }),
    range(5000).map((key) => ({ key, value: 6 })),
  );
});

test('a failure has the very error as its cause', deadline, async () => {
  const cause = new Error('mine');
  const job = defineJob(import.meta.url, (env) =>
    env.fromElements(1).addSink(() => Promise.reject(cause)),
  );
  const error = await failureOf(job.execute({}, single));
  assert.equal(error.name, 'JobError');
  assert.equal(error.cause, cause);
});

test('a graph that differs between builds is refused', deadline, async () => {
  let builds = 0;
  const job = defineJob(import.meta.url, (env) => env.fromElements(1).name(`build ${builds++}`));
  await assert.rejects(job.collect({}, single), /graph differs/);
});

test('an endless job gives way to timers, and can be cancelled', deadline, async () => {
  const run = numbers.start({}, { ...single, signal: AbortSignal.timeout(20) });
  await assert.rejects(run.result, { name: 'TimeoutError' });
});
