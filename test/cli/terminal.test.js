import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startProgram } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { cliPath, fixture, scratchFolder } from '../support/paths.js';
import { pacing } from './pacing.js';

const CTRL_C = '\x03';
const pty = { ...deadline, skip: spawnSync('script', ['-qec', 'true', '/dev/null']).status !== 0 };

/** Starts a command in a terminal, under a parent that passes signals on. */
async function startInTerminal(t, [command, ...flags], echoed) {
  const { preload, env, echoSent } = pacing(t, echoed);
  const cwd = scratchFolder(t);
  const words = [process.execPath, fixture('programs/forwarding.js'), ...preload, cliPath, command];
  words.push(fixture('cli/interrupted.js'), 'path=out.txt', 'gate=gate', '-p', '1', ...flags);
  const line = `exec ${words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ')}`;
  const run = startProgram('script', ['-qec', line, '/dev/null'], { cwd, env, input: null });
  t.after(() => run.child.kill('SIGKILL'));
  run.child.stdin.on('error', () => {});
  await run.printed('running');
  return { ...run, cwd, echoSent, type: (text) => run.child.stdin.write(text) };
}

test('one Ctrl-C that arrives twice still saves the last checkpoint', pty, async (t) => {
  const flags = ['--checkpoint', 'saved', '--checkpoint-interval', '600000'];
  const { cwd, type, printed, ended, echoSent } = await startInTerminal(t, ['run', ...flags], 1);
  type(CTRL_C);
  await printed('stopping on SIGINT');
  type('\n');
  await printed('passed on 1');
  echoSent();
  writeFileSync(join(cwd, 'gate'), '');
  assert.equal((await ended).code, 130);
  assert.deepEqual(readdirSync(join(cwd, 'saved')), ['checkpoint-00000001.millrace']);
});

test('a second Ctrl-C cancels the job, and still saves the report', pty, async (t) => {
  const words = ['run', '--report', 'run.html'];
  const { cwd, type, printed, ended, echoSent } = await startInTerminal(t, words, 2);
  type(CTRL_C);
  await printed('stopping on SIGINT');
  await printed('ready for another');
  type(`${CTRL_C}\n\n`);
  await printed('passed on 2');
  echoSent();
  assert.equal((await ended).code, 130);
  assert.deepEqual(readdirSync(cwd), ['run.html']);
  assert.match(readFileSync(join(cwd, 'run.html'), 'utf8'), /"state":"cancelled"/);
});

test('one Ctrl-C that arrives twice lets bench clear up', pty, async (t) => {
  const { cwd, type, printed, ended, echoSent } = await startInTerminal(t, ['bench'], 1);
  type(CTRL_C);
  await printed('^C');
  type('\n');
  await printed('passed on 1');
  echoSent();
  assert.equal((await ended).code, 130);
  assert.deepEqual(readdirSync(cwd), []);
});
