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

const pad = (text) => text.padEnd(300, '-');
for (const [where, keyOf] of Object.entries({
  'at the end': (n) => `user-${n}`,
  'at the start': (n) => pad(`${n}`),
  'in the middle': (n) => `/articles/${n}/index.html`,
  'in two characters, anywhere': (n) =>
    pad('-'.repeat(n % 280) + String.fromCharCode(256 + n / 280)),
})) {
  test(`strings that differ ${where} are told apart without a search`, () => {
    const keys = Array.from({ length: 80_000 }, (_, n) => keyOf(n));
    const table = new KeyTable();
    const { is } = Object;
    let comparisons = 0;
    keys.forEach((key, n) => {
      table.add(key, n);
      if (n % 3 === 2) table.delete(table.find(keys[n - 1]));
    });
    Object.is = (a, b) => (comparisons++, is(a, b));
    const found = keys.map((key) => table.values[table.find(key)]);
    Object.is = is;
    const isDeleted = (n) => n % 3 === 1 && n + 1 < keys.length;
    assert.deepEqual(
      found,
      keys.map((_, n) => (isDeleted(n) ? undefined : n)),
    );
    assert.ok(comparisons > 0 && comparisons < keys.length * 2, `${comparisons} comparisons`);
  });
}
