import assert from 'node:assert/strict';
import { appendFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { serialize } from 'node:v8';
import { gzipSync } from 'node:zlib';
import { outputTag } from 'millrace';
import { CSV } from '#internal/connectors/reading/csv-format.js';
import { JSON_ARRAY } from '#internal/connectors/reading/json-array.js';
import { JSON_LINES, LINES } from '#internal/connectors/reading/line-formats.js';
import { fileListSource, fileSource } from '#internal/connectors/reading/read-files.js';
import { numbered, scratch } from '../connectors/scratch.js';
import { deadline, range } from '../support/jobs.js';
import { seededRandom } from '../support/random.js';
import { runSource, runToEnd } from './source-runs.js';

const texts = (records) => records.map((record) => JSON.stringify(record));
const all = (runs) => texts(runs.flatMap(({ inChunkOrder }) => inChunkOrder));
const cells = (count, make) => range(count).map((i) => make(i, 'é'.repeat(i % 40)));

const CASES = {
  'JSON lines with bad ones': {
    format: JSON_LINES,
    options: { onBadRecord: outputTag('bad') },
    text: (count) => cells(count, (i, pad) => (i % 97 ? `[${i},"${pad}"]\r\n` : '{\n')).join(''),
  },
  'CSV with quoted line breaks': {
    format: CSV,
    options: { skipLines: 1 },
    text: (count) => `title\nid;pad\n${cells(count, (i, pad) => `${i};"${pad}\nx"\n`).join('')}`,
  },
  'a JSON array': {
    format: JSON_ARRAY,
    text: (count) => JSON.stringify(cells(count, (i, pad) => ({ i, pad }))),
  },
  'UTF-16 lines': {
    format: LINES,
    options: { encoding: 'utf-16le' },
    text: (count) => Buffer.from(cells(count, (i, pad) => `${i}${pad}\n`).join(''), 'utf16le'),
  },
};

const MODES = {
  'in any order': (parallelism) => ({ parallelism }),
  'in order': (parallelism) => ({ parallelism, ordered: parallelism > 1 }),
  'in order and repeatably': (parallelism) => ({ parallelism, ordered: true, repeatable: true }),
  repeatably: (parallelism) => ({ parallelism, repeatable: parallelism > 1 }),
};

function filesOf(t, { format, options = {}, text }) {
  const files = {
    a: text(2000),
    b: text(3),
    'c.gz': gzipSync(text(2000)),
    d: text(0),
    e: text(900),
  };
  const folder = scratch(t, files);
  return () => fileSource(format, folder, options);
}

for (const [name, input] of Object.entries(CASES)) {
  for (const [mode, settings] of Object.entries(MODES)) {
    test(`reading ${name} ${mode} resumes at any parallelism`, deadline, async (t) => {
      const define = filesOf(t, input);
      const expected = all([await runSource(define(), { random: seededRandom(0) })]);
      assert.equal(expected.length, 4903);
      for (let seed = 1; seed <= 4; seed++) {
        const random = seededRandom(seed);
        const vary = () => ({ ...settings(random.integer(1, 4)), pollsApart: 20 });
        const runs = await runToEnd(define, random, vary);
        assert.ok(runs.length > 1);
        if (mode.startsWith('in order')) assert.deepEqual(all(runs), expected, `seed ${seed}`);
        else assert.deepEqual(all(runs).sort(), expected.toSorted(), `seed ${seed}`);
      }
    });
  }
}

test('a repeatable reader gives each subtask the blocks it would have had', deadline, async (t) => {
  const define = filesOf(t, CASES['CSV with quoted line breaks']);
  const random = seededRandom(1);
  const settings = { parallelism: 3, repeatable: true, pollsApart: 40 };
  const whole = await runSource(define(), { random, ...settings });
  const runs = await runToEnd(define, random, () => settings);
  assert.ok(runs.length > 1);
  const shares = range(3).map((index) => runs.flatMap(({ bySubtask }) => bySubtask[index]));
  assert.deepEqual(shares, whole.bySubtask);
});

test('a position stays small, and a plain file is not read again up to it', deadline, async (t) => {
  for (const repeatable of [false, true]) {
    const count = 200_000;
    const path = join(scratch(t, { big: numbered(count) }), 'big');
    const source = fileSource(LINES, path, {});
    const settings = { random: seededRandom(1), parallelism: 3, repeatable };
    utimesSync(path, 1, 1);
    const from = await runSource(source, { ...settings, checkpoints: 100 });
    assert.ok(serialize(from.saved).length < 1500);
    // A reader that began at the start would refuse this line.
    writeFileSync(path, Buffer.from([0xe9]), { flag: 'r+' });
    utimesSync(path, 1, 1);
    const rest = await runSource(source, { ...settings, from });
    assert.equal(new Set(all([from, rest])).size, count);
  }
});

test('listFiles resumes where it was', deadline, async (t) => {
  const names = range(900, 1000).map(String);
  const folder = scratch(t, Object.fromEntries(names.map((name) => [name, ''])));
  const runs = await runToEnd(() => fileListSource(folder), seededRandom(1));
  assert.ok(runs.length > 1);
  assert.deepEqual(all(runs), texts(names.map((name) => join(folder, name))));
});

test('changed input files are refused by name', async (t) => {
  for (const define of [(folder) => fileSource(LINES, folder, {}), fileListSource]) {
    for (const [change, message] of [
      [(path) => appendFileSync(path, 'more\n'), /b\.txt has changed/],
      [(path) => utimesSync(path, 1, 1), /b\.txt has changed/],
      [(path) => rmSync(path), /b\.txt was removed/],
      [(path) => writeFileSync(`${path}2`, ''), /b\.txt2 was added/],
    ]) {
      const folder = scratch(t, { 'a.txt': 'a\n', 'b.txt': 'b\n' });
      const random = seededRandom(1);
      const from = await runSource(define(folder), { random, checkpoints: 1 });
      change(join(folder, 'b.txt'));
      const resumed = runSource(define(folder), { random, from });
      await assert.rejects(resumed, { name: 'PlanError', message });
    }
  }
});

test('stdin is refused', async () => {
  const run = runSource(fileSource(LINES, '-', {}), {});
  await assert.rejects(run, { name: 'PlanError', message: /stdin cannot be replayed/ });
});
