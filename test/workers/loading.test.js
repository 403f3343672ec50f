import assert from 'node:assert/strict';
import { realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { job as countsLoads } from '../fixtures/loading/counts-loads.js';
import { defineLate, differs } from '../fixtures/loading/misdefined.js';
import { job as throwsInWorker } from '../fixtures/loading/throws-in-worker.js';
import { nodeOutput, runNode } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { SharedCount } from '../support/latch.js';
import { cliPath, fixture, projectRoot, scratchFolder } from '../support/paths.js';

const single = { parallelism: 1 };
const loading = (name) => fixture(`loading/${name}`);

test("workers have the caller's arguments, environment and folder", deadline, async (t) => {
  const cwd = realpathSync(scratchFolder(t));
  // Started through a link, as a package's command is.
  symlinkSync(loading('guarded.js'), join(cwd, 'link.js'));
  const env = { ...process.env, GREETING: 'hello' };
  assert.deepEqual(JSON.parse(await nodeOutput(['link.js', 'one', '--two'], { cwd, env })), [
    { argv: ['one', '--two'], cwd, greeting: 'hello', isMain: false, definedLater: 'seen' },
  ]);
});

test('no subtask opens until every thread has loaded', deadline, async () => {
  const params = { begun: new SharedCount().buffer, built: new SharedCount().buffer };
  assert.deepEqual(await countsLoads.collect(params, { parallelism: 3 }), [3, 3, 3]);
});

test('a missing isMain guard gets an error that shows the guard', deadline, async () => {
  const { code, stdout, stderr } = await runNode([loading('unguarded.js')]);
  assert.deepEqual([code, stdout], [1, '']);
  assert.match(stderr, /if \(isMain\(import\.meta\.url\)\)/);
});

test('a job that importing its module does not define gets the fix', deadline, async () => {
  await assert.rejects(defineLate().collect({}, single), { message: /top level/ });
});

test('a graph that differs between threads is refused', deadline, async () => {
  await assert.rejects(differs.collect({}, single), { message: /differ.*params/s });
});

test('a module that throws in a worker fails the job with that error', deadline, async () => {
  const expected = { name: 'JobError', message: /no settings here/ };
  await assert.rejects(throwsInWorker.collect({}, single), expected);
});

test('a CommonJS job runs', deadline, async () => {
  assert.equal(await nodeOutput([loading('common.cjs')]), '[2,4,6]\n');
});

const runTyped = (weights) =>
  runNode([cliPath, 'run', loading('typed.ts'), `weights:=[${weights}]`, '-p', '1']);

test('a TypeScript job with imports and enums runs on plain Node', deadline, async () => {
  const { code, stdout, stderr } = await runTyped([1, 20]);
  assert.deepEqual([code, stdout], [0, '"small"\n"large"\n'], stderr);
});

test('a failure in a TypeScript job points at the TypeScript line', deadline, async () => {
  const { code, stderr } = await runTyped([-1]);
  assert.equal(code, 1);
  assert.match(stderr, /a weight cannot be negative.*sizes\.ts:11\b/s);
});

test('a TypeScript program run through tsx can start a job', deadline, async () => {
  const args = ['--import', 'tsx', loading('typed-main.ts')];
  assert.equal(await nodeOutput(args, { cwd: projectRoot }), '["small","large"]\n');
});
