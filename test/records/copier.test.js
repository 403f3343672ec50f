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
  const copy = createCopier(classes, () => false);
  const random = seededRandom(3);
  for (const value of [...awkwardValues(), ...range(5000).map(() => randomValue(random))]) {
    const copied = copy(value);
    assert.deepEqual(copied, value);
    const originals = objectsIn(value);
    assert.ok([...objectsIn(copied)].every((part) => !originals.has(part)));
  }
});

class Money {
  cents = 1;
  parts = [1];
}

const containers = [
  (part) => ({ part }),
  (part) => new Map([['part', part]]),
  (part) => new Set([part]),
  (part) => Object.assign(new Error('bad'), { part }),
  (part) => Object.assign(new Error('bad'), { part, run: Math.max }),
  (part) => {
    const cycle = { part, run: Math.max };
    return Object.assign(cycle, { cycle });
  },
];
const partOf = (container) => container.part ?? [...container.values()][0];

test('an instance of an unregistered class is copied, wherever it is', () => {
  const copy = createCopier(classes, () => assert.fail('Everything can be copied.'));
  for (const contain of containers) {
    for (const money of range(20).map(() => new Money())) {
      const original = contain(money);
      const copied = copy(original);
      assert.deepEqual(partOf(copied), money);
      assert.notEqual(partOf(copied).parts, money.parts);
      assert.equal(copied.run, original.run);
    }
  }
});

test('only the part that cannot be copied is shared or refused, as asked', () => {
  class Account {
    #cents = 1;
    read() {
      return this.#cents;
    }
  }
  class Counter {
    count = 0;
    add = () => this.count++;
  }
  const [sharing, refusing] = [true, false].map((may) => createCopier(classes, () => may));
  const natives = [new URL('file:///a'), [1].values(), setImmediate(() => {})];
  for (const handle of [new Account(), new Counter(), ...natives]) {
    for (const contain of range(10).flatMap(() => containers)) {
      const part = { handle };
      const copied = partOf(sharing(contain(part)));
      assert.notEqual(copied, part);
      assert.equal(copied.handle, handle);
      assert.throws(
        () => refusing(contain(part)),
        /record\..+\.handle is an instance of.*plain data/,
      );
    }
  }
});

test('a list that is too long for the call stack is copied', () => {
  const list = range(50_000).reduce((next, id) => ({ id, next }), null);
  let [original, copied] = [list, createCopier(classes, () => true)(list)];
  for (; original !== null; original = original.next, copied = copied.next) {
    assert.ok(copied !== original && copied.id === original.id);
  }
});
