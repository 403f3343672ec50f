import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { progressLine, summaryLines } from '#internal/views/progress-text.js';
import { deadline, range } from '../support/jobs.js';

const cwd = fileURLToPath(new URL('../..', import.meta.url));
const args = ['dist/cli.js', 'run', 'test/fixtures/diagnosed.js', '--job', 'printing'];
const records = range(8).map((n) => `record ${n + 1}`);
const plain = (_, text) => text;
const noTerminal = !/util-linux/.test(spawnSync('script', ['--version']).stdout ?? '');

function onTerminal(env) {
  const command = `"$NODE" ${args.join(' ')}`;
  const options = {
    cwd,
    encoding: 'utf8',
    env: { PATH: process.env.PATH, NODE: process.execPath, TERM: 'xterm', ...env },
  };
  return spawnSync('script', ['-qec', command, '/dev/null'], options).stdout;
}

test(
  'on a terminal, the bar gives way to records and ends as a summary',
  { ...deadline, skip: noTerminal },
  () => {
    const output = onTerminal({ NO_COLOR: '1' });
    assert.match(output, /░+ \d+% {2}\d records/);
    const screen = output.split('\r\n').map((line) => line.split('\r\x1b[K').at(-1));
    assert.deepEqual(screen.slice(0, 8), records);
    assert.match(screen[8], /^diagnosed\.js finished in .*: 8 records read/);
    assert.ok(!output.replaceAll('\x1b[K', '').includes('\x1b'));
    assert.ok(onTerminal({}).includes('\x1b[36m'));
  },
);

test('in a pipe there is no progress', deadline, () => {
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
  assert.deepEqual([stdout, stderr], [`${records.join('\n')}\n`, '']);
});

test('the line fits any terminal', () => {
  const state = {
    progress: 0.5,
    recordsRead: 1234567,
    recordsPerSecond: 45678,
    remainingMs: 4e6,
    durationMs: 9,
  };
  for (const columns of [5, 40, 50, 200])
    assert.ok(progressLine(state, columns, plain).length < columns);
  assert.match(
    progressLine(state, 200, plain),
    /50% {2}1.23M records {2}45.7K\/s {2}1 h 6 min left$/,
  );
});

test('names and keys cannot drive the terminal', () => {
  const evil = '\x1b[2J\r';
  const diagnosis = [{ message: evil, advice: evil }];
  const result = { name: evil, durationMs: 1, recordsRead: 1, counters: { [evil]: 1 }, diagnosis };
  assert.doesNotMatch(summaryLines(result, plain).join(''), /\p{Cc}/u);
});
