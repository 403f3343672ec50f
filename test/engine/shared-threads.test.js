import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { defineJob, untilEnd } from 'millrace';
import * as jobs from '../fixtures/shared-threads.js';
import { deadline, range } from '../support/jobs.js';
import { SharedCount, SharedLatch } from '../support/latch.js';

/** For each stage and subtask, its thread, numbered in order of appearance. */
async function threadsOf(params) {
  const records = await jobs.threeStages.collect(params, { parallelism: 2 });
  const ids = [[], [], []];
  for (const places of records)
    places.forEach((at, stage) => (ids[stage][at.subtask] = at.threadId));
  const distinct = [...new Set(ids.flat())];
  return ids.map((stage) => stage.map((id) => distinct.indexOf(id)).join(' '));
}

for (const [apart, expected] of [
  [undefined, ['0 1', '0 1', '0 1']],
  ['slotSharingGroup', ['0 1', '2 3', '2 3']],
  ['startNewChain', ['0 1', '2 3', '0 1']],
  ['disableChaining', ['0 1', '2 3', '0 1']],
]) {
  test(
    `three stages with ${apart ?? 'no setting'} run in threads ${expected}`,
    deadline,
    async () => {
      assert.deepEqual(await threadsOf({ apart }), expected);
    },
  );
}

test('a plan of many chains takes one and a half threads a core', () => {
  const job = defineJob(import.meta.url, (env) => {
    const numbers = env.generate(10, Number);
    for (let branch = 0; branch < 60; branch++) {
      numbers.keyBy(Number).window(untilEnd()).count().global().print();
    }
  });
  for (const [parallelism, threads] of [
    [1, 1],
    [3, 5],
    [96, 144],
  ]) {
    const { chains } = job.topology({}, { parallelism });
    assert.equal(
      Math.max(...chains.map((chain) => chain.firstThread + chain.parallelism)),
      threads,
    );
  }
});

test('one long call waits for a slow async sink', deadline, async () => {
  // Two rings of 4 MB hold 8,000 of these records.
  const params = { count: 100_000, made: new SharedCount().buffer, mostAhead: 10_000 };
  const { counters } = await jobs.longCall.execute(params, { parallelism: 2 });
  assert.equal(counters.received, params.count);
});

test('where one long call cannot wait, its records go to disk in order', deadline, async () => {
  const params = { count: 300_000, made: new SharedCount().buffer, mostAhead: Infinity };
  const { counters } = await jobs.longCall.execute(params, { singleThread: true });
  assert.equal(counters.received, params.count);
  assert.ok(counters.bufferBytes < 150e6, `${counters.bufferBytes} of 300 MB are in buffers`);
});

test('an error from a timer names the subtask that set it', deadline, async () => {
  await assert.rejects(jobs.strayError.execute({}, { parallelism: 1 }), { operator: 'culprit' });
});

test('waiting for the thread does not count against timeoutMs', deadline, async () => {
  const params = { buffer: new SharedLatch().buffer };
  assert.deepEqual(
    await jobs.timeoutBesideLongCalls.collect(params, { parallelism: 1 }),
    [1, 2, 3],
  );
});

test(
  'a chained sink that returns promises gets all of one long call, in order',
  deadline,
  async () => {
    // It is not registered, so the batches that hold one cannot wait on disk with the others.
    class Odd {
      constructor(n) {
        this.n = n;
      }
    }
    const written = [];
    const job = defineJob(import.meta.url, (env) => {
      const emitAll = (_, ctx) => {
        for (const n of range(30_000))
          ctx.emit(n % 7000 ? { n, load: Buffer.alloc(1000) } : new Odd(n));
      };
      const write = ({ n }) => (written.push(n) % 1000 === 1 ? setImmediate() : undefined);
      env.fromElements(0).process(emitAll).addSink(write);
    });
    await job.execute({}, { singleThread: true, parallelism: 1 });
    assert.deepEqual(written, range(30_000));
  },
);

test('a record that waits behind a sink’s promise keeps its timestamp', deadline, async () => {
  const seen = [];
  const job = defineJob(import.meta.url, (env) => {
    env
      .fromElements(0)
      .process((_, ctx) => range(1000).forEach((n) => ctx.emit(n)))
      .assignTimestamps((n) => n)
      .addSink((_, ctx) => Promise.resolve().then(() => seen.push(ctx.timestamp)));
  });
  await job.execute({}, { singleThread: true, parallelism: 1 });
  assert.deepEqual(seen, range(1000));
});
