import assert from 'node:assert/strict';
import { test } from 'node:test';
import { digestParams } from '#internal/engine/checkpoints/identity.js';
import { deadline, range } from '../support/jobs.js';
import { ways } from './ways.js';

/** Each joins two paths to one part, and gives the parts back. */
const forks = [
  [(part) => ({ left: part, right: part }), Object.values],
  [(part) => [part, part], Object.values],
  [(part) => new Map().set(1, part).set(2, part), (map) => [...map.values()]],
  [(part, i) => ({ [`left${i}`]: part, right: part }), Object.values],
];

const ladder = (fork, levels, end = { end: true }) => range(levels).reduce(fork, end);

function everyoneKnowsEveryone(count) {
  const people = range(count).map((id) => ({ id }));
  for (const person of people) person.knows = people.filter((other) => other !== person);
  return people[0];
}

for (const [name, way] of Object.entries(ways)) {
  test(`a part that is reached in many ways is not copied for each (${name})`, deadline, () => {
    for (const [fork, partsOf] of forks) {
      // The ring has room for the shorter one as a tree.
      for (const levels of [14, 60]) {
        const seen = new Set(way(range(10).map(() => ladder(fork, levels))).slice(-1));
        for (const part of seen) if (!part.end) partsOf(part).forEach((next) => seen.add(next));
        assert.equal(seen.size, levels + 1);
      }
    }
  });

  test(`a large part that many small ones share is copied once (${name})`, () => {
    const table = new Float64Array(10_000).fill(1);
    const [rows] = way([range(9).map((id) => ({ id, table }))]);
    assert.deepEqual(rows[8], { id: 8, table });
    assert.equal(new Set(rows.map((row) => row.table)).size, 1);
  });

  test(`cycles arrive as cycles, also in a learned shape (${name})`, deadline, () => {
    const loop = {};
    loop.next = loop;
    const usual = range(20).map((id) => ({ next: { id } }));
    const [arrived, person] = way([...usual, loop, everyoneKnowsEveryone(40)]).slice(-2);
    assert.equal(arrived.next, arrived);
    assert.equal(person.knows[38].knows[0], person);
  });
}

test('params with shared parts have a digest that tells them apart', deadline, () => {
  const digestOf = (value) => digestParams({ value }).get('value');
  const makers = [
    (n) => ladder(forks[0][0], 60, { n }),
    (n) => ({ n, person: everyoneKnowsEveryone(30) }),
  ];
  for (const make of makers) {
    assert.equal(digestOf(make(1)), digestOf(make(1)));
    assert.notEqual(digestOf(make(1)), digestOf(make(2)));
  }
});

test('the digests of params are those that version 1 checkpoints hold', () => {
  const params = {
    ladder: ladder(forks[0][0], 14),
    cycles: everyoneKnowsEveryone(5),
    mixed: { b: [new Date(1), /a/g, new Map([[1n, null]])], 'a"': Buffer.from('x'), a: {} },
  };
  assert.deepEqual(Object.fromEntries(digestParams(params)), {
    ladder: '963b56a7b48d659ff077d9476d8c6d72',
    cycles: 'e1dafdf4f3422d8264010d218a9c103b',
    mixed: '4cd361f2dcde412c0bd86286caaa9221',
  });
});
