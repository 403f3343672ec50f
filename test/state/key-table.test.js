import assert from 'node:assert/strict';
import { test } from 'node:test';
import { KeyTable } from '#internal/state/key-table.js';

test('an integer is told from another kind of key with the same hash', () => {
  // Java's hash of true is 1231, and the empty array hashes as 0.
  for (const pair of [
    [1231, true],
    [0, []],
  ]) {
    for (const [first, second] of [pair, pair.toReversed()]) {
      const table = new KeyTable();
      const slot = table.add(first, 'first');
      assert.equal(table.find(second), -1);
      const other = table.add(second, 'second');
      assert.deepEqual([table.find(first), table.find(second)], [slot, other]);
    }
  }
});
