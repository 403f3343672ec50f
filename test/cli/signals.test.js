import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { runNode, startNode } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { cliPath, fixture, scratchFolder } from '../support/paths.js';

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
        const { child, ended, printed } = startNode(args);
        await printed('running');
        child.kill(signal);
        if (stuck) {
          await once(child.stderr, 'data');
          // Any sooner, it would be the first one's echo.
          await sleep(1000);
          child.kill(signal);
        }
        assert.equal((await ended).code, expected);
        assert.deepEqual(readdirSync(folder), ['out.txt']);
        assert.equal(readFileSync(path, 'utf8'), 'old\n');
      },
    );
  }
}

async function startGated(t, command, ...flags) {
  const cwd = scratchFolder(t);
  const args = [command, fixture('cli/interrupted.js'), 'path=out.txt', 'gate=gate', '-p', '1'];
  const started = startNode([cliPath, ...args, ...flags], { cwd });
  await started.printed('running');
  return { ...started, cwd };
}

test('a SIGTERM that arrives twice still saves the last checkpoint', posix, async (t) => {
  const flags = ['--checkpoint', 'saved', '--checkpoint-interval', '600000'];
  const { cwd, child, ended } = await startGated(t, 'run', ...flags);
  child.kill('SIGTERM');
  await once(child.stderr, 'data');
  child.kill('SIGTERM');
  writeFileSync(join(cwd, 'gate'), '');
  assert.equal((await ended).code, 143);
  assert.deepEqual(readdirSync(join(cwd, 'saved')), ['checkpoint-00000001.millrace']);
});

test('SIGTERM lets bench clear up', posix, async (t) => {
  const { cwd, child, ended } = await startGated(t, 'bench');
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
