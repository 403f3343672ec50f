import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { JobError } from 'millrace';
import { failures, throwsAtSeven } from '../fixtures/failures.js';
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
