import assert from 'node:assert/strict';
import { basename, dirname } from 'node:path';
import { test } from 'node:test';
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
