import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { BlockCutter, MAX_RECORD_BYTES } from '#internal/connectors/reading/block-cutter.js';
import { lastLineEnd } from '#internal/connectors/reading/line-breaks.js';
import { LINES } from '#internal/connectors/reading/line-formats.js';
import { drain, makeSubtasks, readAll, seeded } from './readers.js';
import { numbered, scratch } from './scratch.js';

const linuxOnly = { skip: process.platform !== 'linux' };

const read = (paths, parallelism, random) => readAll(LINES, paths, { parallelism, random });
const subtasks = (paths, parallelism, push) => makeSubtasks(LINES, paths, { parallelism, push });

function randomText(random, pieceCount, longest) {
  const breaks = [['\n'], ['\r\n'], ['\r'], ['\n', '\r\n', '\r']][random(4)];
  const pieces = ['a', 'word ', 'é', '日本', '😀', '\ufeff', '\ufffd', '\u2028', ...breaks];
  const piece = () => pieces[random(pieces.length)].repeat(random(300) ? 1 : random(longest));
  return Array.from({ length: pieceCount }, piece).join('');
}

function modelLines(text) {
  const lines = text.replace(/^\ufeff/, '').split(/\r\n|\r|\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

for (const [what, content, lines] of [
  ['LF', 'a\nb\n', ['a', 'b']],
  ['CRLF', 'a\r\nb\r\n', ['a', 'b']],
  ['lone CRs', 'a\rb\r', ['a', 'b']],
  ['no final line break', 'a\nb', ['a', 'b']],
  ['blank lines', '\na\r\n\r\n\r\rb\n\n', ['', 'a', '', '', '', 'b', '']],
  ['a BOM', '\ufeffé\n', ['é']],
  ['only a BOM', '\ufeff', []],
  ['nothing in it', '', []],
]) {
  test(`a file with ${what} gives its lines`, async (t) => {
    assert.deepEqual(await read(scratch(t, { file: content })), lines);
  });
}

test('blocks hold whole lines, and are the same however the reads fall', () => {
  for (let seed = 1; seed <= 300; seed++) {
    const random = seeded(seed);
    const text = `.${randomText(random, random(400), 100)}`;
    const bytes = Buffer.from(text);
    const blockBytes = 1 + random(40);
    const cutter = (most) => {
      const read = (target, at) => bytes.subarray(at, at + most()).copy(target);
      return new BlockCutter({ read }, lastLineEnd, blockBytes);
    };
    const steady = cutter(() => bytes.length);
    const jumping = [cutter(() => 1 + random(9)), cutter(() => 1)];
    const lines = [];
    for (let offset = 0, block; !block?.last; offset += block.bytes.length) {
      block = steady.cut(offset);
      assert.deepEqual(jumping[random(2)].cut(offset), block, `seed ${seed}`);
      lines.push(...modelLines(`\ufeff${block.bytes}`));
    }
    assert.deepEqual(lines, modelLines(text), `seed ${seed}`);
  }
});

test('every line is read once however subtasks take turns, and in order by one', async (t) => {
  for (let seed = 1; seed <= 25; seed++) {
    const random = seeded(seed);
    const size = () => random([3, 300, 8000][random(3)]);
    const texts = Array.from({ length: 1 + random(5) }, () => randomText(random, size(), 3000));
    const folder = scratch(t, { ...texts });
    const expected = texts.flatMap(modelLines);
    assert.deepEqual(await read(folder), expected, `seed ${seed}`);
    const shared = await read(folder, 2 + random(6), random);
    assert.deepEqual(shared.sort(), expected.sort(), `seed ${seed}`);
  }
});

test('one file gives work to every subtask', async (t) => {
  const { sources } = await subtasks(scratch(t, { file: numbered(10_000) }), 7);
  assert.deepEqual(
    sources.map((source) => source.poll(5)),
    [5, 5, 5, 5, 5, 5, 5],
  );
  await drain(sources);
});

test('reading stops after the record that asks for attention, and goes on from there', async (t) => {
  const lines = [];
  const { sources, flow } = await subtasks(scratch(t, { file: numbered(4) }), 1, (line) => {
    flow.attention[0] = Number(lines.push(line) === 2);
  });
  assert.equal(sources[0].poll(100), 2);
  await drain(sources);
  assert.deepEqual(lines, ['0', '1', '2', '3']);
});

test('paths, folders and globs give each file once, in order of path', async (t) => {
  const names = ['a.txt', 'b [1] (x).txt', 'c [old]/d.log', 'c [old]/e/f.txt', 'c [old]/.hidden'];
  const folder = scratch(t, Object.fromEntries(names.map((name) => [name, name])));
  const at = (name) => join(folder, name);
  assert.deepEqual(await read(at(names[1])), [names[1]]);
  assert.deepEqual(await read(at('c [old]')), [names[2], names[3]]);
  assert.deepEqual(await read(at('**/*.txt')), [names[0], names[1], names[3]]);
  const overlapping = [at('c [old]'), relative('.', at('*.txt')), at('a.txt')];
  assert.deepEqual(await read(overlapping), names.slice(0, 4));
});

test('a path that gives no file is refused by name', async (t) => {
  const folder = scratch(t);
  const refused = (path, message) => assert.rejects(read(path), { name: 'PlanError', message });
  await refused(join(folder, 'gone.txt'), /gone\.txt does not exist/);
  await refused(join(folder, '*.log'), /No file matches .*\*\.log/);
  await refused(folder, /millrace-.* holds no files/);
  await refused([], /at least one path/);
  await refused(undefined, /path for readLines must be a non-empty string, but is undefined/);
});

test(
  'a folder that cannot be listed is not passed over',
  { skip: !process.getuid?.() },
  async (t) => {
    const folder = scratch(t, { a: 'a', 'locked/b': 'b' });
    fs.chmodSync(join(folder, 'locked'), 0);
    const result = read(folder).finally(() => fs.chmodSync(join(folder, 'locked'), 0o700));
    await assert.rejects(result, { name: 'PlanError', message: /locked.* cannot be read: EACCES/ });
  },
);

test('a file that reports a size of 0 is still read', linuxOnly, async () => {
  const expected = modelLines(fs.readFileSync('/proc/version', 'utf8'));
  assert.deepEqual(await read('/proc/version', 3), expected);
});

test('bytes that are not UTF-8 are reported with their true line', async (t) => {
  for (const end of ['\n', '\r\n', '\r']) {
    for (const after of ['', end + numbered(3000, end)]) {
      const content = Buffer.from(`${numbered(9000, end)}café${after}`, 'latin1');
      const file = join(scratch(t, { file: content }), 'file');
      const expected = { name: 'InputError', file, line: 9001, message: /not valid UTF-8/ };
      await assert.rejects(read(file, 3, seeded(1)), expected);
    }
  }
});

test('a line of many megabytes is read, and one over the limit is refused', async (t) => {
  const long = 'é'.repeat(5_000_000);
  const file = join(scratch(t, { file: `a\n${long}\nb\n` }), 'file');
  assert.deepEqual(await read(file), ['a', long, 'b']);
  fs.appendFileSync(file, 'c');
  fs.truncateSync(file, 4 * MAX_RECORD_BYTES);
  await assert.rejects(read(file), { name: 'InputError', line: 4, message: /limit of 256 MB/ });
});

test('a shared file that grows is read as it was at the start', async (t) => {
  const file = join(scratch(t, { file: numbered(5000) }), 'file');
  let count = 0;
  const { sources } = await subtasks(file, 2, () => count++);
  fs.appendFileSync(file, numbered(5000));
  await drain(sources, seeded(1));
  assert.equal(count, 5000);
});

for (const [what, change, message] of [
  ['cut short', (file) => fs.truncateSync(file, 9000), /cut short or replaced/],
  ['replaced', (file) => fs.renameSync(`${file}.new`, file), /cut short or replaced/],
  ['removed', (file) => fs.rmSync(file), /cannot be read: ENOENT/],
]) {
  test(`a shared file that is ${what} fails the job`, async (t) => {
    const file = join(scratch(t, { file: numbered(5000), 'file.new': numbered(6000) }), 'file');
    const { sources } = await subtasks(file, 2);
    change(file);
    await assert.rejects(drain(sources), { name: 'InputError', file, message });
  });
}

test('a subtask holds one file open at a time, and none once closed', linuxOnly, async (t) => {
  const openFiles = () => fs.readdirSync('/proc/self/fd').length;
  const { sources } = await subtasks(scratch(t, { a: 'a', b: 'b', c: 'c' }));
  const before = openFiles();
  for (let file = 0; file < 3; file++) {
    sources[0].poll(1);
    assert.equal(openFiles(), before + 1);
  }
  sources[0].close();
  assert.equal(openFiles(), before);
});
