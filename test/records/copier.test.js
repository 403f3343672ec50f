import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createCopier } from '#internal/records/copier.js';
import { range } from '../support/jobs.js';
import { seededRandom } from '../support/random.js';
import { awkwardValues, classes, randomValue } from './values.js';

function objectsIn(value, found = new Set()) {
  if (typeof value !== 'object' || value === null || found.has(value)) return found;
  found.add(value);
  const isCollection = value instanceof Map || value instanceof Set;
  for (const part of isCollection ? [...value.keys(), ...value.values()] : Object.values(value)) {
    objectsIn(part, found);
  }
  return found;
}

test('a copy is equal to its original and shares no object with it', () => {
  const copy = createCopier(classes, 'refuse');
  const random = seededRandom(3);
  for (const value of [...awkwardValues(), ...range(5000).map(() => randomValue(random))]) {
    const copied = copy(value);
    assert.deepEqual(copied, value);
    const originals = objectsIn(value);
    assert.ok([...objectsIn(copied)].every((part) => !originals.has(part)));
  }
});

test('an instance of an unregistered class is shared or refused, as asked', () => {
  const record = { handle: new (class Handle {})() };
  assert.equal(createCopier(classes, 'share')(record).handle, record.handle);
  assert.throws(
    () => createCopier(classes, 'refuse')(record),
    /record\.handle is an instance of Handle/,
  );
});
