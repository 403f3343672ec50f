import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { besideItsBranch, taken, tidy, toFile, twoBranches } from '../fixtures/take.js';
import { deadline, range, tinyRings } from '../support/jobs.js';
import { SharedCount } from '../support/latch.js';
import { scratchFolder } from '../support/paths.js';

/** The test's signal cancels a job that `take` failed to end. */
const optionsFor = (t, more) => ({ parallelism: 2, signal: t.signal, ...more });

for (const [name, input, n, options] of [
  ['an endless source', 'endless', 1000],
  ['an endless source on a single thread', 'endless', 1000, { singleThread: true }],
  ['an endless flatMap in its own chain', 'flatMap', 1000],
  ['an ordered parallel stretch', 'ordered', 5000, tinyRings],
  ['an async source that has gone idle', 'idle', 5],
  ['an endless source at once, with 0', 'endless', 0],
  ['an idle source at once, with 0', 'idle', 0],
]) {
  test(`take gives the first records and ends ${name}`, deadline, async (t) => {
    assert.deepEqual(await taken.collect({ input, n }, optionsFor(t, options)), range(n));
  });
}

for (const [name, input, options] of [
  ['parallel subtasks', 'parallel'],
  ['a source three edges away', 'farAway', tinyRings],
  ['an endless flatMap in another thread', 'remoteFlatMap'],
  ['parallel subtasks on a single thread', 'farAway', { singleThread: true }],
]) {
  test(`take gives n records in all from ${name}`, deadline, async (t) => {
    const records = await taken.collect({ input, n: 101 }, optionsFor(t, options));
    assert.equal(records.length, 101);
    assert.equal(new Set(records).size, 101);
  });
}

test('take passes all of a shorter stream', deadline, async (t) => {
  assert.deepEqual(await taken.collect({ input: 'short', n: 10 }, optionsFor(t)), [0, 1, 2]);
});

for (const parallelism of [1, 2]) {
  test(`take leaves other branches whole at parallelism ${parallelism}`, deadline, async (t) => {
    const count = 50_000;
    const options = optionsFor(t, { parallelism, ...tinyRings });
    const { counters } = await twoBranches.execute({ count }, options);
    assert.deepEqual({ ...counters }, { few: 3, more: 500, chained: count, remote: count });
  });
}

test('take ends its output while another branch runs on', deadline, async (t) => {
  assert.deepEqual(await besideItsBranch.collect({}, optionsFor(t)), [[0, 3]]);
});

test('take closes what is before it and ends what is after it', deadline, async (t) => {
  const [returned, closed] = [new SharedCount(), new SharedCount()];
  const params = { returned: returned.buffer, closed: closed.buffer };
  assert.deepEqual(await tidy.collect(params, optionsFor(t)), ['record', 'record', 'end']);
  assert.deepEqual([returned.value, closed.value], [1, 2]);
});

test('a file after take is complete, so it is published', deadline, async (t) => {
  const path = join(scratchFolder(t), 'first.txt');
  await toFile.execute({ path }, optionsFor(t));
  assert.equal(readFileSync(path, 'utf8'), '0\n1\n2\n');
});

test('take refuses what is not a count', () => {
  for (const n of [-1, 1.5, NaN, '3', undefined]) {
    assert.throws(() => taken.plan({ input: 'short', n }), { name: 'PlanError', message: /take/ });
  }
});
