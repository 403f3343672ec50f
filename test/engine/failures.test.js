import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { JobError } from 'millrace';
import { failures, throwsAtSeven, throwsNested } from '../fixtures/failures.js';
import { linesOf, runNode } from '../support/child.js';
import { deadline, failureOf } from '../support/jobs.js';
import { fixture } from '../support/paths.js';

test('after every kind of failure the process ends by itself', { timeout: 120_000 }, async (t) => {
  const program = fixture('programs/fail-every-way.js');
  const { code, stdout, stderr } = await runNode([program], { timeoutMs: 100_000 });
  assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
  const errors = new Map(linesOf(stdout).map((line) => JSON.parse(line)));
  for (const [name, [, pattern]] of Object.entries(failures)) {
    await t.test(`${name} fails the job with a clear message`, () => {
      assert.equal(errors.get(name).name, 'JobError');
      assert.match(errors.get(name).message, pattern);
    });
  }
});

test('a throw names its operator, subtask and cause, with the stack', deadline, async () => {
  const error = await failureOf(throwsAtSeven.collect({}, { parallelism: 2 }));
  assert.ok(error instanceof JobError);
  assert.deepEqual([error.operator, error.subtask], ['check', 1]);
  assert.match(error.message, /check.*seven is unlucky/);

  const { name, code, message, stack } = error.cause;
  assert.deepEqual([name, code, message], ['RangeError', 'E_SEVEN', 'seven is unlucky']);
  const source = linesOf(readFileSync(fixture('failures.js'), 'utf8'));
  const line = source.findIndex((text) => text.includes(message)) + 1;
  assert.ok(stack.includes(`failures.js:${line}:`), stack);
});

test('errors inside a cause keep their name, code, stack and fields', deadline, async () => {
  const { cause } = await failureOf(throwsNested.collect({}, { parallelism: 1 }));
  assert.ok(cause instanceof AggregateError);
  const { error: field, body } = cause.attempts.get(1);
  const nested = { listed: cause.errors[0], cause: cause.cause, field };
  for (const [message, error] of Object.entries(nested)) {
    assert.deepEqual(
      [error.name, error.message, error.code, error.at, error.retry],
      ['QuotaError', message, 'E_OVER_5', [1], '[Function: retry]'],
    );
    assert.match(error.stack, /failures\.js:\d+/);
  }
  assert.equal(cause.cause.cause, cause);
  assert.deepEqual(body, Buffer.from('no'));
  const { name, message, code } = cause.timeout;
  assert.deepEqual([name, message, code], ['TimeoutError', 'too slow', 23]);
});

test('an error with a field that cannot be read is still reported', deadline, async () => {
  const { cause } = await failureOf(
    throwsNested.collect({ hasBadGetter: true }, { parallelism: 1 }),
  );
  assert.deepEqual([cause.name, cause.message], ['AggregateError', 'all failed']);
});
