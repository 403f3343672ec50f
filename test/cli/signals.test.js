import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { Interrupts } from '#internal/cli/interrupts.js';
import { runNode, startNode } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { cliPath, fixture, scratchFolder } from '../support/paths.js';
import { pacing } from './pacing.js';

const posix = { ...deadline, skip: process.platform === 'win32' };
const run = (job, ...args) => [cliPath, 'run', fixture('faults.js'), '--job', job, ...args];

for (const [signal, expected] of Object.entries({ SIGINT: 130, SIGTERM: 143 })) {
  for (const stuck of [false, true]) {
    test(
      `${signal} ${stuck ? 'twice' : 'once'} exits with ${expected} and publishes nothing`,
      posix,
      async (t) => {
        const folder = scratchFolder(t);
        const path = join(folder, 'out.txt');
        writeFileSync(path, 'old\n');
        const args = run('endlessFile', `path=${path}`, `stuck:=${stuck}`, '-p', '1');
        const { preload, env } = pacing(t);
        const { child, ended, printed } = startNode([...preload, ...args], { env });
        await printed('running');
        child.kill(signal);
        if (stuck) {
          await once(child.stderr, 'data');
          await printed('ready for another');
          child.kill(signal);
        }
        assert.equal((await ended).code, expected);
        assert.deepEqual(readdirSync(folder), ['out.txt']);
        assert.equal(readFileSync(path, 'utf8'), 'old\n');
      },
    );
  }
}

test('a signal is an echo for 100 ms, also if the thread is free', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const taken = [];
  const interrupts = new Interrupts(
    () => taken.push('first'),
    () => taken.push('second'),
  );
  async function pass(durationMs) {
    t.mock.timers.tick(durationMs);
    await setImmediate();
  }
  const signal = () => process.listeners('SIGTERM').at(-1)('SIGTERM');
  signal();
  await pass(99);
  signal();
  assert.deepEqual(taken, ['first']);
  await pass(1);
  signal();
  assert.deepEqual(taken, ['first', 'second']);
  interrupts.close();
  await pass(100);
});

async function startGated(t, words, echoed) {
  const { preload, env, echoSent } = pacing(t, echoed);
  const cwd = scratchFolder(t);
  const [command, ...flags] = words;
  const args = [command, fixture('cli/interrupted.js'), 'path=out.txt', 'gate=gate', '-p', '1'];
  const started = startNode([...preload, cliPath, ...args, ...flags], { cwd, env });
  await started.printed('running');
  return { ...started, cwd, echoSent };
}

test('a SIGTERM that arrives twice still saves the last checkpoint', posix, async (t) => {
  const flags = ['--checkpoint', 'saved', '--checkpoint-interval', '600000'];
  const { cwd, child, ended, echoSent } = await startGated(t, ['run', ...flags], 1);
  child.kill('SIGTERM');
  await once(child.stderr, 'data');
  child.kill('SIGTERM');
  echoSent();
  writeFileSync(join(cwd, 'gate'), '');
  assert.equal((await ended).code, 143);
  assert.deepEqual(readdirSync(join(cwd, 'saved')), ['checkpoint-00000001.millrace']);
});

test('SIGTERM lets bench clear up', posix, async (t) => {
  const { cwd, child, ended } = await startGated(t, ['bench']);
  child.kill('SIGTERM');
  assert.equal((await ended).code, 143);
  assert.deepEqual(readdirSync(cwd), []);
});

const exits = [
  [0, 'ending=success'],
  [1, 'ending=failure'],
  [2, '--checkpoint-interval=100'],
  [2, '--checkpoint='],
  [2, '--max-heap-mb=1'],
];
for (const [expected, word] of exits) {
  test(`${word} exits with ${expected}`, deadline, async (t) => {
    const path = join(scratchFolder(t), 'out.txt');
    const { code, stderr } = await runNode(run('small', `path=${path}`, word, '-p', '1'));
    assert.equal(code, expected, stderr);
  });
}
