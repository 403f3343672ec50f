import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineJob, outputTag } from 'millrace';
import { mark, nested } from '../fixtures/isolation.js';
import { badTag, onlySide, sameTagTwice, shared, split } from '../fixtures/side-outputs.js';
import { assertSameRecords, byLabel, deadline, range, tinyRings } from '../support/jobs.js';

for (const [mode, params, options] of [
  ['chained', {}, { parallelism: 2 }],
  ['unchained', { unchained: true }, { parallelism: 1, ...tinyRings }],
  ['on a single thread', {}, { parallelism: 2, singleThread: true }],
]) {
  test(`each output gets only its own records, ${mode}`, deadline, async () => {
    const count = 2000;
    const outputs = byLabel(await split.collect({ count, ...params }, options));
    const half = (rest) => range(count).filter((n) => n % 2 === rest);
    assert.deepEqual(Object.keys(outputs).sort(), ['keyed', 'main', 'odd', 'text']);
    assertSameRecords(outputs.main, half(0));
    assertSameRecords(outputs.odd, half(1));
    assertSameRecords(outputs.text, ['#0', '#1']);
    assertSameRecords(
      outputs.keyed,
      [1, 3].map((key) => ({ key, value: count / 4 })),
    );
  });
}

test("a job may return a window's side output alone", deadline, async () => {
  assertSameRecords(await onlySide.collect({}, { parallelism: 2 }), ['0: 2', '1: 2']);
});

test(
  'a side output belongs to one operator, which may emit to it at the end',
  deadline,
  async () => {
    assert.deepEqual(byLabel(await sameTagTwice.collect()), {
      first: ['first'],
      second: ['second'],
    });
  },
);

test('changing a record in one output never shows in another', deadline, async () => {
  const expected = ['main', 'before', 'beside', 'after'].flatMap((label) =>
    range(20).map((id) => [label, mark(nested(id), label)]),
  );
  assertSameRecords(await shared.collect({}, { parallelism: 2 }), expected);
});

test('emitTo fails the job when it is not given a tag', deadline, async () => {
  await assert.rejects(badTag.collect(), { name: 'JobError', message: /tag/i });
});

for (const [read, listed] of [
  [[], 'none'],
  [['rejects', 'late'], "'rejects', 'late'"],
]) {
  test(`a record for a tag that nothing reads fails the job, with ${listed} read`, async () => {
    const job = defineJob(import.meta.url, (env) => {
      const step = env.fromElements(1).process((n, ctx) => ctx.emitTo(outputTag('regects'), n));
      for (const name of read) step.sideOutput(outputTag(name)).addSink(() => {});
      // A stream that leads nowhere reads nothing.
      step.sideOutput(outputTag('regects'));
    });
    await assert.rejects(job.execute({}, { singleThread: true }), {
      name: 'JobError',
      message: new RegExp(`'regects', which nothing reads.*read here: ${listed}\\.`),
    });
  });
}

test('sideOutput refuses what is not a tag', () => {
  const job = defineJob(import.meta.url, (env) =>
    env
      .fromElements(1)
      .process(() => {})
      .sideOutput('odd'),
  );
  assert.throws(() => job.plan(), { name: 'PlanError', message: /tag/i });
});
