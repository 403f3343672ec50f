import assert from 'node:assert/strict';
import { test } from 'node:test';
import { range } from '../support/jobs.js';
import { Point } from './values.js';
import { ways, waysOut } from './ways.js';

const holders = [
  () => ({ a: 1 }),
  () => new Point(1, 2),
  () => Object.create(null),
  () => [1, 2],
  () => range(500),
  () => /a/.exec('a'),
  () => new Date(5),
  () => new Map([[1, 2]]),
  () => new Set([1]),
  () => /a/,
  () => new Error('bad'),
  () => Buffer.alloc(3),
  () => Buffer.alloc(500),
  () => new Float64Array(3),
  () => new Float64Array(500),
  () => new DataView(new ArrayBuffer(2)),
  () => new ArrayBuffer(2),
];

function withField(holder, key, enumerable) {
  const field = { value: { n: 7 }, enumerable, writable: true, configurable: true };
  return Object.defineProperty(holder, key, field);
}

function assertKept(way, key, enumerable) {
  for (const make of holders) {
    for (const wrap of [(held) => held, (held) => ({ held })]) {
      const sent = range(40).map(() => wrap(withField(make(), key, enumerable)));
      way(sent).forEach((record, i) => {
        const [arrived, original] = [record.held ?? record, sent[i].held ?? sent[i]];
        const [field, expected] = [arrived, original].map((holder) =>
          Object.getOwnPropertyDescriptor(holder, key),
        );
        assert.deepEqual(arrived, original);
        assert.deepEqual(field, expected, `${make}, record ${i}`);
        assert.notEqual(field.value, expected.value);
      });
    }
  }
}

for (const [name, way] of Object.entries(ways)) {
  test(`fields arrive on every kind of object, enumerable or not (${name})`, () => {
    for (const enumerable of [true, false]) assertKept(way, 'extra', enumerable);
  });

  test(`a field is found on a class or in a shape that comes late (${name})`, () => {
    const usual = range(3000).map((i) => ({ pair: [i, i], bytes: new Uint8Array(2) }));
    const late = [withField(new Date(1), 'extra', false), { row: withField([], 'extra', false) }];
    const [date, { row }] = way([...usual, ...late]).slice(-2);
    assert.deepEqual([date.extra, row.extra], [{ n: 7 }, { n: 7 }]);
  });

  test(`a shape that has had a hidden field is not trusted later (${name})`, () => {
    const sent = range(50).map((a) => (a % 20 === 0 ? withField({ a }, 'extra', false) : { a }));
    const withExtra = way(sent).filter(({ extra }) => extra?.n === 7);
    assert.deepEqual(withExtra, [{ a: 0 }, { a: 20 }, { a: 40 }]);
  });

  test(`a view arrives with a buffer of exactly its own bytes (${name})`, () => {
    for (const length of [0, 8, 200, 3000, 1 << 21]) {
      const { buffer } = new Uint8Array(length + 16).map((_, i) => i);
      const sent = [
        new Uint8Array(buffer, 8, length),
        Buffer.from(buffer, 8, length),
        new Float64Array(buffer, 8, length / 8),
        new DataView(buffer, 8, length),
      ];
      const arrived = way(sent);
      assert.deepEqual(arrived, sent);
      for (const view of arrived) assert.equal(view.buffer.byteLength, length);
    }
  });

  test(`errors inside an error keep all that they have (${name})`, () => {
    const coded = (message) => Object.assign(new TypeError(message), { code: 'E', name: 'Odd' });
    const error = new AggregateError([coded('listed'), 5], 'all', { cause: coded('cause') });
    error.last = { error: coded('field') };
    error.cause.cause = error;
    const parts = (all) => [all, all.errors[0], all.cause, all.last.error];
    const facts = (e) => [e.constructor, e.name, e.message, e.stack, e.code, Object.keys(e)];
    const [arrived] = way([error]);
    assert.deepEqual(parts(arrived).map(facts), parts(error).map(facts));
    assert.equal(arrived.errors[1], 5);
    assert.equal(arrived.cause.cause, arrived);
  });

  test(`one of Node's own errors arrives with its code (${name})`, () => {
    assert.throws(
      () => Buffer.alloc(-1),
      (error) => {
        const [{ message, code, constructor }] = way([error]);
        assert.deepEqual([message, code, constructor], [error.message, error.code, RangeError]);
        return true;
      },
    );
  });
}

test('a copy keeps fields with symbols for keys', () => {
  for (const enumerable of [true, false]) assertKept(ways.copy, Symbol('tag'), enumerable);
});

test('a field with a symbol for its key is named, as it cannot leave its thread', () => {
  for (const way of Object.values(waysOut)) {
    for (const make of holders) {
      const record = { held: withField(make(), Symbol('tag'), true) };
      assert.throws(() => way([record]), /\.held\[Symbol\(tag\)\] is a field.*string for a key/);
    }
  }
});

test('an ArrayBuffer that can be resized still can', () => {
  const buffer = new ArrayBuffer(2, { maxByteLength: 9 });
  new Uint8Array(buffer).set([4, 5]);
  for (const send of Object.values(ways)) {
    const [arrived] = send([buffer]);
    assert.deepEqual([arrived.maxByteLength, ...new Uint8Array(arrived)], [9, 4, 5]);
  }
});
