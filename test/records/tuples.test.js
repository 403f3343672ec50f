import assert from 'node:assert/strict';
import { test } from 'node:test';
import { range } from '../support/jobs.js';
import { ways } from './ways.js';

const usual = () => range(100).map((n) => [`word-${n % 7}`, n]);

const oddities = {
  'a named field': () => Object.assign(['a', 1], { unit: 'kg' }),
  'a field named pop': () => Object.assign(['a', 1], { pop: 1e6 }),
  'a hole': () => Object.assign([], { 1: 1 }),
  'an undefined item': () => ['a', undefined],
  'other types': () => [{ a: [1, 2] }, null],
  'another length': () => ['a', 1, 2],
  'frozen items': () => Object.freeze(['a', 1]),
  'no room for more': () => Object.preventExtensions(['a', 1]),
  'a fixed length': () => Object.defineProperty(['a', 1], 'length', { writable: false }),
  'a fixed first item': () => Object.defineProperty(['a', 1], 0, { configurable: false }),
};

for (const [way, send] of Object.entries(ways)) {
  test(`an odd tuple after many usual ones arrives equal, and stays as it was (${way})`, () => {
    for (const [oddity, make] of Object.entries(oddities)) {
      const records = () => [...usual(), make(), ...usual(), make()];
      const sent = records();
      assert.deepEqual(send(sent), records(), oddity);
      const described = (list) => list.map((tuple) => Object.getOwnPropertyDescriptors(tuple));
      assert.deepEqual(described(sent), described(records()), oddity);
    }
  });
}

test('tuples that are watched through a proxy are only read', () => {
  const refuse = { set: () => assert.fail(), deleteProperty: () => void writes++ };
  let writes = 0;
  const sent = usual().map((tuple) => new Proxy(tuple, refuse));
  for (const send of [ways.ring, ways.copy]) assert.deepEqual(send(sent), usual());
  assert.equal(writes, 0);
});

test('tuples are not trusted once one has had a hidden field', () => {
  const hiding = () => Object.defineProperty(['a', 1], 'unit', { value: 'kg' });
  for (const send of Object.values(ways)) {
    assert.equal(send([hiding(), ...usual(), hiding()]).at(-1).unit, 'kg');
  }
});
