import assert from 'node:assert/strict';
import { test } from 'node:test';
import { keyBy } from '#internal/partitioning/key-by.js';
import { ClassTable } from '#internal/records/classes.js';
import { subtaskForKey } from 'millrace';
import { cross, loopback } from '../channels/loopback.js';
import { range } from '../support/jobs.js';
import { seededRandom } from '../support/random.js';
import { awkwardValues, classes, randomValue } from './values.js';

test('awkward values arrive equal, alone and in a field of a learned shape', () => {
  for (const bytes of [1024, 1 << 16]) {
    for (const value of awkwardValues()) {
      const usual = range(20).map((i) => ({ n: i, s: 'text', o: { i } }));
      const sent = [
        ...usual,
        ...range(10).flatMap(() => [value, { n: value, s: value, o: value }]),
      ];
      assert.deepEqual(cross(sent, { classes, bytes }), sent);
    }
  }
});

test('random records arrive equal and in order, whether or not the writer may block', () => {
  for (let seed = 0; seed < 8; seed++) {
    const random = seededRandom(seed);
    const sent = range(2500).map(() => randomValue(random));
    const options = { classes, bytes: seed < 4 ? 1024 : 8192, blocks: seed % 2 === 0 };
    assert.deepEqual(cross(sent, options), sent, `seed ${seed}`);
  }
});

test('an object that differs a little from the usual shape is not mistaken for it', () => {
  const strangers = [{ a: 1 }, { a: 1, b: 2, c: 3 }, { b: 2, a: 1 }, { a: 1, c: undefined }];
  const sent = strangers.flatMap((odd) => [...range(200).map((a) => ({ a, b: 2 })), odd]);
  assert.deepEqual(cross(sent).map(Object.entries), sent.map(Object.entries));
});

test('strings stay right while the dictionary fills, rests and starts again', () => {
  const keyOf = (record) => record.user;
  const { writer, drain } = loopback({ channels: 64, strategy: keyBy(keyOf) });
  const sent = range(60_000).map((i) => ({
    user: `u${i % 900}`,
    id: `id-${i}`,
    day: `d${i >> 2}`,
    path: `/a/path/that/is/looked/up/by/name/${i % 50}`,
  }));
  sent.forEach((record) => writer.push(record));
  const expected = range(64).map(() => []);
  for (const record of sent) expected[subtaskForKey(record.user, 64)].push(record);
  assert.deepEqual(drain(), expected);
});

test('objects used as maps do not stop real shapes from crossing', () => {
  const sent = range(30_000).map((i) => (i % 3 ? { [`k${i}`]: i } : { [`shape${i % 999}`]: i }));
  assert.deepEqual(cross(sent, { bytes: 1 << 14 }), sent);
});

test('a value that cannot cross is named by its path and type', () => {
  class Secret {}
  const cases = [
    [{ a: [1, { run() {} }] }, /record\.a\[1\]\.run is a function/],
    [{ 'odd name': Symbol('s') }, /record\["odd name"\] is a symbol/],
    [
      new Map([['k', new Secret()]]),
      /record\.values\(\)\[0\] is an instance of Secret.*registerClass/,
    ],
    [[Promise.resolve()], /record\[0\] is a Promise/],
    [{ url: new URL('file:///a') }, /record\.url is an instance of URL/],
  ];
  for (const [value, message] of cases) assert.throws(() => cross([value]), message);
});

test('a class whose state cannot be read is refused', () => {
  class Account {
    #balance = 1;
    get balance() {
      return this.#balance;
    }
  }
  for (const type of [Account, class extends Account {}, WeakMap, Promise]) {
    assert.throws(() => new ClassTable().register(type), /private \(#\) or native state/);
  }
});
