// Promises that settle at once move records from their callbacks, outside the subtask's turns.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { defineJob } from 'millrace';
import { deadline, range, startFor, tinyRings } from '../support/jobs.js';
import { blockFor } from '../support/latch.js';

const COUNT = 20_000;
const options = { ...tinyRings, singleThread: true, parallelism: 1 };

async function* numbers(count) {
  for (let n = 0; n < count; n++) yield n;
}

const streams = {
  source: (env, count) => env.fromSource(() => numbers(count)),
  mapAsync: (env, count) => env.generate(count, (n) => n).mapAsync(async (n) => n),
  both: (env, count) => streams.source(env, count).mapAsync(async (n) => n, { concurrency: 3 }),
};

for (const [name, streamOf] of Object.entries(streams)) {
  test(`${name}: every record passes a full ring, and is counted`, deadline, async () => {
    const written = [];
    const job = defineJob(import.meta.url, (env) => {
      streamOf(env, COUNT)
        .rebalance()
        .addSink(async (n) => written.push(n));
    });
    const { subtasks } = await job.execute({}, options);
    assert.deepEqual(written, range(COUNT));
    assert.deepEqual(
      subtasks.map(({ recordsIn }) => recordsIn),
      [COUNT, COUNT],
    );
  });

  test(`${name}: an error names its operator`, deadline, async () => {
    const job = defineJob(import.meta.url, (env) =>
      streamOf(env, COUNT)
        .map((n) => assert.notEqual(n, COUNT / 2))
        .name('culprit'),
    );
    await assert.rejects(job.collect({}, options), { operator: 'culprit' });
  });

  test(`${name}: the work counts as busy time`, deadline, async () => {
    const job = defineJob(import.meta.url, (env) => {
      streamOf(env, 500).addSink(() => blockFor(0.2));
    });
    const [{ busyMs }] = (await job.execute({}, options)).subtasks;
    assert.ok(busyMs >= 90, `${busyMs} ms`);
  });

  test(`${name}: the event loop still turns, and a stop is heard`, deadline, async (t) => {
    let seen = 0;
    const job = defineJob(import.meta.url, (env) => {
      streamOf(env, Infinity).addSink(() => void seen++);
    });
    const run = startFor(t, job, {}, options);
    // oxlint-disable-next-line no-unmodified-loop-condition
    while (seen < COUNT) await setImmediate();
    assert.equal((await run.stop()).stopped, true);
  });
}

test('a sink may return a thenable that calls back at once', deadline, async () => {
  const written = [];
  const job = defineJob(import.meta.url, (env) => {
    // oxlint-disable-next-line unicorn/no-thenable
    streams.source(env, COUNT).addSink((n) => ({ then: (done) => done(written.push(n)) }));
  });
  await job.execute({}, options);
  assert.deepEqual(written, range(COUNT));
});
