import assert from 'node:assert/strict';
import { test } from 'node:test';
import { generated, perRecord, sequence, singles } from '../fixtures/sources.js';
import { ascending, byLabel, deadline, range } from '../support/jobs.js';
import { recording } from '../support/paths.js';

test("subtask i of fromSequence reads Flink's split i", deadline, async () => {
  for (const { from, to, parallelism, splits } of recording('behaviour').fromSequence) {
    assert.deepEqual(byLabel(await sequence.collect({ from, to }, { parallelism })), {
      ...splits.map(([first, last]) => range(last - first + 1, first)),
    });
  }
});

test('fromSequence is exact up to the largest safe integer', deadline, async () => {
  const to = Number.MAX_SAFE_INTEGER;
  const records = await sequence.collect({ from: to - 4, to }, { parallelism: 2 });
  assert.deepEqual(records.map(([, value]) => value).sort(ascending), range(5, to - 4));
});

test('subtask i of p generates i, i + p and so on', deadline, async () => {
  assert.deepEqual(byLabel(await generated.collect({ count: 7 }, { parallelism: 3 })), {
    0: ['item 0', 'item 3', 'item 6'],
    1: ['item 1', 'item 4'],
    2: ['item 2', 'item 5'],
  });
  assert.deepEqual(await generated.collect({ count: 0 }, { parallelism: 1 }), []);
});

test('single sources give their values in order', deadline, async () => {
  assert.deepEqual(byLabel(await singles.collect({}, { parallelism: 1 })), {
    elements: ['a', undefined, null, [1, 2]],
    set: [3, 1, 2],
    generator: [1, 2, 3],
    async: [1, 2, 3],
  });
});

test('map, filter, flatMap, process and union give the expected records', deadline, async () => {
  const { twice, ...ordered } = byLabel(await perRecord.collect({}, { parallelism: 1 }));
  assert.deepEqual(ordered, {
    map: [10, 20, 30, 40],
    filter: [2, 4],
    array: [3, -3, 4, -4],
    set: [1, 2, 1, 3, 1, 4, 1],
    generator: ['x', 'y'],
    process: [3, 4, 4],
  });
  assert.deepEqual(twice.sort(ascending), [1, 1, 2, 2, 3, 3, 4, 4]);
});
