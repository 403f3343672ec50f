import assert from 'node:assert/strict';
import { basename, dirname } from 'node:path';
import { test } from 'node:test';
import { createJiti } from 'jiti';
import { JITI, linesOf, textFile } from './run.js';

test('npm start counts a file named from where npm ran, then times eight strategies', async (t) => {
  const file = textFile(t, 'To be, or not to be, to ask');
  const lines = await linesOf([JITI, 'bench/start.ts', basename(file)], {
    INIT_CWD: dirname(file),
  });
  assert.match(lines.join('\n'), /text\.txt\n +to +3\n +be +2\n[^]*\n8 words, 5 distinct/);
  assert.deepEqual(
    lines.flatMap((line) => /^ +(\w+) +[\d.]+ M records\/s$/.exec(line)?.[1] ?? []),
    ['keyBy', 'shuffle', 'rebalance', 'rescale', 'broadcast', 'global', 'forward', 'custom'],
  );
});

test('npm start names a missing file, without a stack trace', async () => {
  await assert.rejects(linesOf([JITI, 'bench/start.ts', 'no-such-book.txt']), (error) => {
    assert.equal(error.code, 1);
    assert.match(error.stderr, /no-such-book\.txt/);
    assert.doesNotMatch(error.stderr, /^ +at /m);
    return true;
  });
});

test('npm run bench prints both tables for the chosen case', async () => {
  const flags = '--strategy keyBy --shape string --records 1000 --runs 1'.split(' ');
  const lines = await linesOf([JITI, 'bench/main.ts', ...flags]);
  assert.match(lines.join('\n'), /keyBy +[\d.]+ ns [\d.]+ B\n[^]*keyBy +[\d.]+$/);
});

test('benchmark records are those that 64-bit arithmetic gives', async () => {
  const { shapes } = await createJiti(import.meta.url).import('../../bench/shapes.ts');
  for (const i of [0n, 1n, 9_999n, 271_183n, 19_999_999n, 5_000_000_123n]) {
    const id = Number(i);
    const user = `word-${(i * 7919n) % 10_000n}`;
    const ts = Number(1_700_000_000_000n + i / 100n);
    assert.equal(shapes.number.make(id), id);
    assert.equal(shapes.string.make(id), user);
    assert.deepEqual(shapes.event.make(id), { id, user, amount: Number(i % 1000n) + 0.5, ts });
  }
});
