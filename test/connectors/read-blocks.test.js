import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { outputTag } from 'millrace';
import { JSON_LINES, LINES } from '#internal/connectors/reading/line-formats.js';
import { ascending, range } from '../support/jobs.js';
import { drain, makeSubtasks, readAll, seeded } from './readers.js';
import { numbered, scratch } from './scratch.js';

const lines = (count, from) => `${range(count, from).join('\n')}\n`;

/** Plain, gzipped, empty and tiny files that together hold the numbers below 30,000. */
const mixedFiles = (t) =>
  scratch(t, {
    a: lines(10_000, 0),
    b: '',
    'c.GZ': Buffer.concat([gzipSync(lines(5000, 10_000)), gzipSync(lines(5000, 15_000))]),
    d: lines(1, 20_000),
    e: lines(9999, 20_001),
  });

/** Reads with chunk marks. Gives each chunk, by its number, as `{ subtask, records }`. */
async function readChunks(folder, settings, random) {
  const [chunks, open] = [[], []];
  const signal = (_kind, number, subtask) => {
    if (open[subtask] === undefined) {
      assert.equal(number, chunks.length);
      chunks.push((open[subtask] = { subtask, records: [] }));
    } else {
      assert.equal(chunks[number], open[subtask]);
      open[subtask] = undefined;
    }
  };
  const push = (record, subtask) => open[subtask].records.push(record);
  await readAll(JSON_LINES, folder, { ...settings, ordered: true, signal, push, random });
  assert.ok(open.every((chunk) => chunk === undefined));
  return chunks;
}

test('ordered chunks are numbered without gaps, and are the same at any parallelism', async (t) => {
  const folder = mixedFiles(t);
  const recordsOf = async (parallelism) =>
    (await readChunks(folder, { parallelism }, seeded(parallelism))).map(({ records }) => records);
  const alone = await recordsOf(1);
  assert.deepEqual(alone.flat(), range(30_000));
  for (const parallelism of [2, 5]) assert.deepEqual(await recordsOf(parallelism), alone);
});

test('a repeatable source deals block k to subtask k mod p, whatever the timing', async (t) => {
  const folder = mixedFiles(t);
  const expected = [[], [], []];
  (await readChunks(folder, {})).forEach(({ records }, k) => expected[k % 3].push(...records));
  for (const seed of [1, 2]) {
    const dealt = [[], [], []];
    const push = (record, subtask) => dealt[subtask].push(record);
    const settings = { parallelism: 3, repeatable: true, push, random: seeded(seed) };
    await readAll(JSON_LINES, folder, settings);
    assert.deepEqual(dealt, expected);
  }
});

test('one gzip gives work to every subtask, and each line to one', async (t) => {
  const folder = scratch(t, { 'a.gz': gzipSync(numbered(200_000)) });
  const records = [];
  const push = (record) => records.push(record);
  const { sources } = await makeSubtasks(JSON_LINES, folder, { parallelism: 3, push });
  for (const source of sources) {
    while (source.poll(1) === 0 && !source.done) await new Promise(setImmediate);
  }
  assert.equal(records.length, 3);
  await drain(sources, seeded(1));
  assert.deepEqual(records.sort(ascending), range(200_000));
});

test('a gzip that is cut off, damaged, empty or not one fails by name', async (t) => {
  const whole = gzipSync(numbered(20_000));
  const wrongSum = Buffer.from(whole).fill(0, whole.length - 8, whole.length - 4);
  for (const content of [whole.subarray(0, -3), whole.subarray(0, 999), wrongSum, 'text\n', '']) {
    const file = join(scratch(t, { 'a.gz': content }), 'a.gz');
    const settings = { parallelism: 2, onBadRecord: 'skip' };
    await assert.rejects(readAll(LINES, file, settings), { file, message: /gzip data is cut off/ });
  }
});

test('a gzip under another name is refused until the option says what it is', async (t) => {
  const folder = scratch(t, { a: gzipSync('x\n') });
  await assert.rejects(readAll(LINES, folder), /gzip: true/);
  assert.deepEqual(await readAll(LINES, folder, { gzip: true }), ['x']);
});

for (const [name, pack] of Object.entries({ plain: (bytes) => bytes, 'packed.gz': gzipSync })) {
  test(`every bad line of ${name} has its true number`, async (t) => {
    const line = (index) => [`${index}`, '{', '"é"'][index % 3];
    const content = Buffer.from(range(60_000).map(line).join('\r\n'), 'latin1');
    const bad = [];
    const settings = { parallelism: 3, random: seeded(1), onBadRecord: outputTag('bad'), bad };
    const good = await readAll(JSON_LINES, scratch(t, { [name]: pack(content) }), settings);
    const badIndexes = bad.map((record) => record.line - 1);
    assert.deepEqual([...good, ...badIndexes].sort(ascending), range(60_000));
    const third = bad.find((record) => record.line === 3);
    assert.equal(third.text, '"\ufffd"');
    assert.match(third.error, /not valid UTF-8/);
  });
}

test('other encodings are decoded, and bytes that break them name their line', async (t) => {
  const read = (file, encoding) => readAll(LINES, scratch(t, { file }), { encoding });
  assert.deepEqual(await read(Buffer.from([0x80, 0xe9]), 'windows-1252'), ['€é']);
  const text = `\ufffd${numbered(50_000, '😀\n')}`;
  const wide = Buffer.from(text, 'utf16le').swap16();
  assert.deepEqual(await read(wide, 'utf-16be'), text.trimEnd().split('\n'));
  const broken = Buffer.from(`${numbered(50_000)}\ud800\nx`, 'utf16le');
  await assert.rejects(read(broken, 'utf-16le'), { line: 50_001, message: /encoding/ });
});
