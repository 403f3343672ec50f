import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { lines, readers, wordCount } from '../fixtures/read-lines-jobs.js';
import { numbered, scratch } from './scratch.js';

const deadline = { timeout: 30_000 };
const run = (t, parallelism) => ({ parallelism, channelBytes: 1024, signal: t.signal });

const WORDS = ['whale', 'naïve', 'Straße', '日本語', 'кит', '🐋', 'sea'];
const rows = Array.from({ length: 20_000 }, (_, row) => [
  WORDS[row % WORDS.length],
  `n${row % 501}`,
  WORDS[(row * row) % WORDS.length],
]);

for (const parallelism of [1, 2, 7]) {
  test(`word count is exact at parallelism ${parallelism}`, deadline, async (t) => {
    const book = `\ufeff${rows.map((row) => row.join(' ')).join('\r\n')}`;
    const input = join(scratch(t, { book }), 'book');
    const counts = await wordCount.collect({ input }, run(t, parallelism));
    const expected = new Map();
    for (const word of rows.flat()) expected.set(word, (expected.get(word) ?? 0) + 1);
    assert.deepEqual(counts.map(({ key, value }) => [key, value]).sort(), [...expected].sort());
  });
}

test('all threads share one file, and read each line once', deadline, async (t) => {
  const params = { input: scratch(t, { a: numbered(30_000) }), arrivals: new SharedArrayBuffer(4) };
  const records = await readers.collect(params, run(t, 4));
  assert.equal(new Set(records.map(([subtask]) => subtask)).size, 4);
  const numbers = records.map(([, number]) => number).sort((a, b) => a - b);
  assert.deepEqual(numbers, [...Array(30_000).keys()]);
});

test('at parallelism 1, lines come in order of path, then position', deadline, async (t) => {
  const input = scratch(t, { b: 'last', a: numbered(3000) });
  const expected = `${numbered(3000)}last`.split('\n');
  assert.deepEqual(await lines.collect({ input }, run(t, 1)), expected);
});

test('a bad line in a shared file fails the job with its file and line', deadline, async (t) => {
  const content = Buffer.from(`${numbered(20_000)}café\n${numbered(5000)}`, 'latin1');
  const input = join(scratch(t, { content }), 'content');
  await assert.rejects(lines.collect({ input }, run(t, 3)), {
    name: 'JobError',
    file: input,
    line: 20_001,
    message: /content:20001: .*not valid UTF-8/,
  });
});

test('a missing file is a PlanError that names it', deadline, async (t) => {
  await assert.rejects(lines.collect({ input: join(scratch(t), 'gone.txt') }), {
    name: 'PlanError',
    message: /gone\.txt does not exist/,
  });
});
