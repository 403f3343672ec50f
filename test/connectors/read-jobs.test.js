import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { open, readdir, readlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { inOrder, read, rejects } from '../fixtures/read-jobs.js';
import { outputOf, startNode } from '../support/child.js';
import { deadline, range, startFor, tinyRings } from '../support/jobs.js';
import { numbered, scratch } from './scratch.js';

const program = fileURLToPath(new URL('../fixtures/read-jobs.js', import.meta.url));
const linuxOnly = { ...deadline, skip: process.platform !== 'linux' };

function fifo(t) {
  const path = join(scratch(t), 'queue');
  execFileSync('mkfifo', [path]);
  return path;
}

async function isOpen(path) {
  const target = (fd) => readlink(`/proc/self/fd/${fd}`).catch(() => '');
  return (await Promise.all((await readdir('/proc/self/fd')).map(target))).includes(path);
}

test('plain and gzipped CSV files come back in order', deadline, async (t) => {
  const table = `n\n${numbered(20_000)}`;
  const input = scratch(t, { 'a.csv': table, 'b.csv.gz': gzipSync(table) });
  const records = await inOrder.collect({ input }, { parallelism: 3, ...tinyRings });
  assert.deepEqual(records, [...range(20_000), ...range(20_000)]);
});

test('bad records are counted, or sent to their tag', deadline, async (t) => {
  const input = join(scratch(t, { a: `${numbered(9000)}oops\n1\n` }), 'a');
  const params = { method: 'readJsonLines', input, options: { onBadRecord: 'skip' } };
  assert.equal((await read.execute(params, { parallelism: 2 })).counters.badRecords, 1);
  const [{ error, ...where }, ...others] = await rejects.collect({ input }, { parallelism: 2 });
  assert.deepEqual([where, others], [{ file: input, line: 9001, text: 'oops' }, []]);
  assert.match(error, /not JSON/);
});

test('listFiles gives sorted paths', deadline, async (t) => {
  const input = scratch(t, { 'b [1].txt': '', 'a/z': '' });
  const paths = await read.collect({ method: 'listFiles', input }, { parallelism: 1 });
  assert.deepEqual(paths, [join(input, 'a/z'), join(input, 'b [1].txt')]);
});

test('rows on stdin pass at once, and an open stdin keeps nothing alive', deadline, async () => {
  const { child, printed, ended } = startNode([program, '-'], { input: null });
  child.stdin.write('n,m\nfirst,1\n');
  await printed('first');
  child.stdin.write('fail,2\n');
  assert.match((await ended).stdout, /asked to/);
});

test('stdin may be a pipe, a file or nothing', linuxOnly, async (t) => {
  const file = join(scratch(t, { a: `n\n${numbered(30_000)}` }), 'a');
  const run = (script) => outputOf('sh', ['-c', script, process.execPath, program, file]);
  assert.equal(await run('cat "$2" | "$0" "$1" -'), numbered(30_000));
  assert.equal(await run('"$0" "$1" - < "$2"'), numbered(30_000));
  assert.equal(await run('"$0" "$1" - < /dev/null'), '');
});

test('a named pipe is read to its end, and closed', linuxOnly, async (t) => {
  const input = fifo(t);
  const [records] = await Promise.all([
    read.collect({ method: 'readJsonLines', input }, { parallelism: 2 }),
    writeFile(input, numbered(50_000)),
  ]);
  assert.deepEqual(records, range(50_000));
  assert.equal(await isOpen(input), false);
});

test('cancelling closes a named pipe that its writer holds open', linuxOnly, async (t) => {
  const input = fifo(t);
  const run = startFor(t, read, { method: 'readLines', input }, { parallelism: 1 });
  const writer = await open(input, 'w');
  // More than a pipe holds, so this waits until the job is reading.
  await writer.writeFile(numbered(50_000));
  run.cancel();
  await assert.rejects(run.result, { name: 'AbortError' });
  await writer.close();
  assert.equal(await isOpen(input), false);
});
