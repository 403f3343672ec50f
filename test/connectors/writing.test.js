import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import fs, { readFile } from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { isFormula } from '#internal/connectors/writing/formulas.js';
import { summaryLines } from '#internal/views/progress-text.js';
import { endless, given, numbers, shout } from '../fixtures/writing.js';
import { linesOf, runNode, startNode, startProgram } from '../support/child.js';
import { ascending, deadline, failureOf, range, startFor } from '../support/jobs.js';
import { SharedLatch } from '../support/latch.js';
import { cliPath, fixture } from '../support/paths.js';
import { scratch } from './scratch.js';

const posix = { ...deadline, skip: process.platform === 'win32' };
const inline = { singleThread: true };
const read = (path) => readFileSync(path, 'utf8');
const cli = (job, ...args) => [cliPath, 'run', fixture('writing.js'), '--job', job, ...args];

async function written(t, method, records, options, name = 'out') {
  const path = join(scratch(t), name);
  await given.execute({ method, records, path, options }, inline);
  return read(path);
}

function assertNumbers(texts, count) {
  const files = texts.map(linesOf);
  for (const lines of files) assert.equal(lines.shift(), 'n');
  assert.deepEqual(files.flat().map(Number).sort(ascending), range(count));
}

function oldOutput(t) {
  const folder = scratch(t, { out: 'old' });
  const assertUntouched = () => {
    assert.deepEqual(readdirSync(folder), ['out']);
    assert.equal(read(join(folder, 'out')), 'old');
  };
  return { folder, path: join(folder, 'out'), assertUntouched };
}

test('one subtask keeps its order, and makes missing folders', deadline, async (t) => {
  const path = join(scratch(t), 'a', 'b [1]', 'out.txt');
  await given.execute({ method: 'writeLines', records: range(50_000), path }, { parallelism: 3 });
  assert.deepEqual(linesOf(read(path)).map(Number), range(50_000));
});

test('several subtasks make one packed file with one header', deadline, async (t) => {
  const folder = scratch(t);
  const path = join(folder, 'out.csv.GZ');
  for (const count of [300_000, 1]) {
    await numbers.execute({ path, count }, { parallelism: 3 });
    assertNumbers([gunzipSync(readFileSync(path)).toString()], count);
    assert.deepEqual(readdirSync(folder), ['out.csv.GZ']);
  }
});

test('no records give an empty file, or the header alone', deadline, async (t) => {
  assert.equal(await written(t, 'writeJsonLines', []), '');
  assert.equal(await written(t, 'writeCsv', [], { columns: ['a', 'b'] }), 'a,b\n');
});

test('a rerun replaces its own parts and nothing else', deadline, async (t) => {
  const folder = scratch(t, { 'part-00000.csv': 'theirs' });
  const parts = () => readdirSync(folder).filter((name) => name !== 'part-00000.csv');
  const texts = () => parts().map((name) => read(join(folder, name)));
  const path = `${folder}/`;
  await numbers.execute({ path, count: 100_000 }, { parallelism: 3 });
  await failureOf(numbers.execute({ path, count: 10, failAt: 5 }, inline));
  assertNumbers(texts(), 100_000);
  await numbers.execute({ path, count: 10 }, { parallelism: 1 });
  assertNumbers(texts(), 10);
  assert.equal(read(join(folder, 'part-00000.csv')), 'theirs');
});

test('a failure leaves the old file, and no new file or folder', deadline, async (t) => {
  const { folder, path, assertUntouched } = oldOutput(t);
  for (const target of [path, join(folder, 'new', 'deep', 'out')]) {
    const params = { path: target, count: 200_000, failAt: 150_000 };
    await assert.rejects(numbers.execute(params, { parallelism: 2 }), /planned/);
    assertUntouched();
  }
});

test('a disk that takes no more fails the job and leaves the old file', posix, async (t) => {
  const { path, assertUntouched } = oldOutput(t);
  const command = [process.execPath, ...cli('numbers', `path=${path}`, 'count:=1000000')];
  const limited = ['-c', 'ulimit -f 200; exec "$@"', 'sh', ...command];
  const { code, stderr } = await startProgram('sh', limited).ended;
  assert.notEqual(code, 0);
  assert.ok(stderr.includes(`Cannot write ${path}: EFBIG`), stderr);
  assertUntouched();
});

test('stop publishes an endless input, but not a bounded one', deadline, async (t) => {
  const { path, assertUntouched } = oldOutput(t);
  const started = async (bounded) => {
    const latch = new SharedLatch();
    const run = startFor(t, endless, { path, entered: latch.buffer, bounded });
    await latch.opened();
    return run;
  };
  assert.equal((await (await started(true)).stop()).stopped, true);
  assertUntouched();

  const cancelled = await started(false);
  cancelled.cancel();
  await assert.rejects(cancelled.result, { name: 'AbortError' });
  assertUntouched();

  await (await started(false)).stop();
  assert.match(read(path), /^0\n/);
});

test('the input can be the output, through a link, keeping its mode', posix, async (t) => {
  const { folder, path } = oldOutput(t);
  const link = join(folder, 'link');
  symlinkSync('out', link);
  chmodSync(path, 0o640);
  await shout.execute({ paths: [link] }, { parallelism: 2 });
  assert.equal(read(path), 'OLD\n');
  assert.equal(statSync(path).mode & 0o777, 0o640);
  assert.ok(lstatSync(link).isSymbolicLink());
});

test('a file that is a mount point is overwritten in place', deadline, async (t) => {
  // Mounting needs rights, so this gives the system's answer to a rename over a mount point.
  const busy = Object.assign(new Error('resource busy or locked'), { code: 'EBUSY' });
  t.mock.method(fs, 'rename', () => Promise.reject(busy));
  syncBuiltinESMExports();
  t.after(() => {
    t.mock.restoreAll();
    syncBuiltinESMExports();
  });
  const { folder, path } = oldOutput(t);
  const { ino } = statSync(path);
  for (const count of [50_000, 1]) {
    await numbers.execute({ path, count }, { parallelism: 2 });
    assertNumbers([read(path)], count);
    assert.deepEqual([statSync(path).ino, readdirSync(folder)], [ino, ['out']]);
  }
});

test('a link to a file that does not exist yet is followed', posix, async (t) => {
  const folder = scratch(t);
  symlinkSync('later/out', join(folder, 'link'));
  await numbers.execute({ path: join(folder, 'link'), count: 1 }, inline);
  assert.equal(read(join(folder, 'later', 'out')), 'n\n0\n');
});

test('a target that cannot be written is a PlanError', deadline, async (t) => {
  const { folder, path, assertUntouched } = oldOutput(t);
  const targets = [
    [folder, /is a folder/],
    [join(path, 'below'), /Cannot write .*below/],
    [path, /another sink/],
  ];
  for (const [target, message] of targets) {
    await assert.rejects(shout.execute({ paths: [path, target] }), { name: 'PlanError', message });
    assertUntouched();
  }
});

test('a pipe is written, not replaced', posix, async (t) => {
  const path = join(scratch(t), 'pipe');
  execFileSync('mkfifo', [path]);
  const run = numbers.execute({ path, count: 50_000 }, { parallelism: 2 });
  assertNumbers([await readFile(path, 'utf8')], 50_000);
  await run;
  assert.ok(statSync(path).isFIFO());
});

test('standard output gets one header, first', deadline, async () => {
  const { stdout } = await runNode(cli('numbers', 'path=-', 'count:=50000', '-p', '3'));
  assertNumbers([stdout], 50_000);
});

test('a closed standard output ends the job quietly', deadline, async () => {
  const { child, ended, printed } = startNode(cli('numbers', 'path=-', 'count:=1e12', '-p', '2'));
  await printed('n\n');
  child.stdout.destroy();
  const { code, stderr } = await ended;
  assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
});

test('CSV quotes what needs it, and fills gaps', deadline, async (t) => {
  const records = [
    { 'a.b': 'x,"y"\nz', c: 1n, d: [1, 2] },
    { d: new Date(0), c: false },
  ];
  assert.equal(
    await written(t, 'writeCsv', records),
    'a.b,c,d\n"x,""y""\nz",1,"[1,2]"\n,false,1970-01-01T00:00:00.000Z\n',
  );
  assert.equal(await written(t, 'writeCsv', [{ a: '' }, { a: null }]), 'a\n""\n""\n');
  assert.equal(await written(t, 'writeCsv', [[1, 'a,b']], {}, 'out.tsv'), '1\ta,b\n');
  const options = { columns: ['b', 'a'], header: false, delimiter: ';' };
  assert.equal(await written(t, 'writeCsv', [{ a: 1, b: 2 }, [3]], options), '2;1\n3;\n');
});

test('CSV escapes and counts only what a spreadsheet could run', deadline, async (t) => {
  const phones = ['+44 20 7946 0000', '+1 (555) 010-0100', '+44(0)20'];
  const prose = ['@ann', '@ann (admin)', '- buy milk (2 pints)', '-', '\tnote', 'f(x)|y!'];
  const kept = [...phones, ...prose, '-1,234.50', '-5%', '-1+2', '+1.5e3', -5, -Infinity];
  const calls = [
    '@SUM(A1:A9)',
    '-1+log10(2)',
    '+SUM (1)',
    '-webservice (a1)',
    '\tnow()',
    '＋СУММ（1）',
  ];
  const escaped = [...calls, '=1+1', ' =1', '\t=1', '＝1', ' -a|b', '+Sheet2!A1'];
  const records = [...kept, ...escaped].map((cell) => ({ '=h': cell }));
  const params = { method: 'writeCsv', records, path: join(scratch(t), 'out') };
  const result = await given.execute({ ...params, options: { delimiter: ';' } });
  const cells = ["'=h", ...kept.map(String), ...escaped.map((cell) => `'${cell}`)];
  assert.deepEqual(linesOf(read(params.path)), cells);
  assert.deepEqual(result.counters, { escapedFormulas: escaped.length + 1 });
  assert.match(summaryLines(result, (_, text) => text).join(), /escapeFormulas: false/);

  const unescaped = await given.execute({ ...params, options: { escapeFormulas: false } }, inline);
  assert.deepEqual(unescaped.counters, {});
  assert.doesNotMatch(read(params.path), /'/);
});

test('a huge cell is checked for formulas without a hang', deadline, () => {
  for (const part of ['a', 'Я', ' ', '1', 'a1', 'a ', 'a (b) ', '語']) {
    const text = part.repeat(1_000_000 / part.length);
    for (const start of ['-', '-a', '-a (', ' ']) isFormula(start + text);
  }
});

test('bigints, Dates and undefined fields are written as JSON', deadline, async (t) => {
  const usual = { at: new Date(0), none: undefined, in: [{ none: undefined }, 'a"\n\ud800😀\\'] };
  const text = JSON.stringify(usual);
  const records = [usual, { id: 2n ** 64n, usual }, [-1n, 1e20, -(2 ** 53), 2 ** 53 - 1]];
  const numerals = '[-1,1e+20,-9.007199254740992e+15,9007199254740991]';
  assert.deepEqual(linesOf(await written(t, 'writeJsonLines', records)), [
    text,
    `{"id":18446744073709551616,"usual":${text}}`,
    numerals,
  ]);
  assert.equal(
    await written(t, 'writeJsonLines', [records[2]], { convert: true }),
    `${numerals}\n`,
  );
  assert.equal(await written(t, 'writeCsv', [[1n, records[2]]]), `1,"${numerals}"\n`);
});

test('JSON Lines parse back to the records', deadline, async (t) => {
  const records = [{ a: [1, -0, null], '"': 'x\n\ud800' }, 'text', JSON.parse('{"__proto__":-0}')];
  const lines = linesOf(await written(t, 'writeJsonLines', records));
  assert.deepEqual(
    lines.map((line) => JSON.parse(line)),
    records,
  );
});

test('what a format would lose or change is an error', deadline, async (t) => {
  const cycle = {};
  cycle.self = cycle;
  const changed = [NaN, Infinity, undefined, new Map(), new Set(), new Date(NaN)];
  const cases = [
    ...changed.map((value) => ['writeJsonLines', [{ a: [value] }], /record\.a\[0\].*convert/]),
    ['writeJsonLines', [cycle], /record\.self contains itself/],
    ['writeCsv', [{ a: 1 }, { a: 1, b: 2 }], /'b' has no column/],
    ['writeCsv', [[1, 2]], /Cell 2 has no column/, { columns: ['a'] }],
    ['writeCsv', [[1]], /no field names/, { header: true }],
    ['writeCsv', [{ a: new Map() }], /record\.a/],
    ['writeCsv', ['text'], /objects or arrays/],
    ['writeLines', [{}], /writeJsonLines/],
    ['writeLines', ['\ud800'], /surrogate/],
  ];
  for (const [method, records, message, options] of cases) {
    await assert.rejects(written(t, method, records, options), { name: 'JobError', message });
  }
});

test('bad options are refused', deadline, async (t) => {
  for (const options of [
    { colums: [] },
    { columns: ['a', 'a'] },
    { delimiter: '"' },
    { gzip: 1 },
  ]) {
    await assert.rejects(written(t, 'writeCsv', [], options), { name: 'PlanError' });
  }
});

test('convert, and the command line, give the nearest JSON', deadline, async (t) => {
  const records = [{ a: undefined, b: new Uint8Array([1]), c: /x/ }];
  assert.equal(
    await written(t, 'writeJsonLines', records, { convert: true }),
    '{"a":null,"b":[1],"c":"/x/"}\n',
  );
  assert.equal(
    (await runNode(cli('unusual'))).stdout,
    '{"big":1,"map":[["a",[1]]],"at":"1970-01-01T00:00:00.000Z","nan":"NaN"}\n',
  );
});
