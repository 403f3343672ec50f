import assert from 'node:assert/strict';
import { availableParallelism } from 'node:os';
import { test } from 'node:test';
import { runNode } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { cliPath, fixture } from '../support/paths.js';

const millrace = (...args) => runNode([cliPath, ...args], { cwd: fixture('.') });

test('run passes text and JSON params, and prints only JSON Lines', deadline, async () => {
  const args = ['text=12', 'sum=a=b', 'url=x:=y', 'number:=12', 'list:=[1,"two"]', '-p', '3'];
  const { code, stdout, stderr } = await millrace('run', 'cli/echo.js', ...args);
  assert.equal(code, 0, stderr);
  assert.deepEqual(JSON.parse(stdout), {
    params: { text: '12', sum: 'a=b', url: 'x:=y', number: 12, list: [1, 'two'] },
    parallelism: 3,
  });
});

test('run picks one of several jobs by name', deadline, async () => {
  const args = ['sources.js', '--job', 'sequence', 'from:=1', 'to:=2', '-p', '1'];
  assert.equal((await millrace('run', ...args)).stdout, '[0,1]\n[0,2]\n');
});

test('run takes a CommonJS job', deadline, async () => {
  assert.equal((await millrace('run', 'loading/common.cjs', '-p', '1')).stdout, '2\n4\n6\n');
});

test('--help lists run', deadline, async () => {
  const { code, stdout } = await millrace('--help');
  assert.equal(code, 0);
  assert.match(stdout, /\brun\b/);
});

const threadLimit = Math.max(512, 4 * availableParallelism());

const mistakes = {
  'a missing job file': [['nowhere.js'], /nowhere\.js/],
  'a file with no job': [['../support/random.js'], /export/],
  'several jobs and no choice': [['sources.js'], /(?=.*--job)(?=.*sequence).*generated/s],
  'an unknown job': [['sources.js', '--job', 'sequins'], /(?=.*sequins).*sequence/s],
  'a param with no value': [['cli/echo.js', 'input'], /(?=.*input).*=/s],
  'a param with bad JSON': [['cli/echo.js', 'list:=[1,'], /(?=.*list).*JSON/s],
  'parallelism 0': [['cli/echo.js', '-p', '0'], /parallelism/i],
  'a parallelism that is not a number': [['cli/echo.js', '-p', 'many'], /many/],
  'parallelism past the thread limit': [
    ['cli/echo.js', '-p', String(threadLimit + 1)],
    new RegExp(`limit is ${threadLimit}`),
  ],
  'a missing input file': [['word-count.js', 'input=nothing.txt'], /nothing\.txt/],
};

for (const [name, [args, pattern]] of Object.entries(mistakes)) {
  test(`${name} gets a message and no stack trace`, deadline, async () => {
    const { code, stdout, stderr } = await millrace('run', ...args);
    assert.notEqual(code, 0);
    assert.equal(stdout, '');
    assert.match(stderr, pattern);
    assert.doesNotMatch(stderr, /^\s+at /m);
  });
}
