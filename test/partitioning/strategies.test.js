import assert from 'node:assert/strict';
import { test } from 'node:test';
import { route, routeCustom, sortAll } from '../fixtures/routing.js';
import { ascending, assertSameRecords, byLabel } from '../support/jobs.js';
import { deadline, range, tinyRings } from '../support/jobs.js';
import { recording } from '../support/paths.js';

const flink = recording('pointwise');

/** For each sender and each of its records, the subtasks that received it. */
async function receivers(params, options) {
  const table = range(params.up).map(() => range(params.count).map(() => []));
  const latest = new Map();
  for (const { from, number, to } of await route.collect(params, { ...tinyRings, ...options })) {
    assert.ok(number > (latest.get(`${from} ${to}`) ?? -1), 'a channel keeps order');
    latest.set(`${from} ${to}`, number);
    table[from][number].push(to);
    table[from][number].sort(ascending);
  }
  return table;
}

function assertInTurn(sent, targets) {
  const first = targets.indexOf(sent[0][0]);
  assert.deepEqual(
    sent,
    sent.map((_, number) => [targets[(first + number) % targets.length]]),
  );
}

for (const strategy of ['forward', 'global', 'broadcast']) {
  test(`${strategy} delivers to the subtasks that Flink delivers to`, deadline, async () => {
    for (const { up, down, receivers: expected } of flink[strategy]) {
      assert.deepEqual(await receivers({ strategy, up, down, count: 3 }), expected);
    }
  });
}

test("rescale deals in turn to Flink's targets", deadline, async () => {
  const sizes = ['2 2', '2 3', '2 4', '4 2', '3 2', '5 3', '3 7'];
  for (const { up, down, targets } of flink.rescale) {
    if (!sizes.includes(`${up} ${down}`)) continue;
    const table = await receivers({ strategy: 'rescale', up, down, count: 200 });
    table.forEach((sent, from) => assertInTurn(sent, targets[from].toSorted(ascending)));
  }
});

test('rebalance, and an unnamed edge that changes width, deal in turn', deadline, async () => {
  for (const strategy of ['rebalance', undefined]) {
    const table = await receivers({ strategy, up: 2, down: 3, count: 500 });
    for (const sent of table) assertInTurn(sent, range(3));
  }
});

test('shuffle spreads records evenly, in no pattern', deadline, async () => {
  const table = await receivers({ strategy: 'shuffle', up: 2, down: 4, count: 4000 }, { seed: 1 });
  assert.notDeepEqual(table[0], table[1]);
  for (const sent of table) {
    assert.ok(sent.every((targets) => targets.length === 1));
    const pairs = range(16).fill(0);
    for (let at = 1; at < sent.length; at++) pairs[sent[at - 1][0] * 4 + sent[at][0]]++;
    assert.ok(Math.min(...pairs) > 160 && Math.max(...pairs) < 340, `pairs: ${pairs}`);
  }
});

test('a seed makes shuffle repeatable, and only the same seed does', deadline, async () => {
  const shuffled = (seed) =>
    receivers({ strategy: 'shuffle', up: 1, down: 2, count: 100 }, { seed });
  const first = await shuffled(7);
  assert.deepEqual(await shuffled(7), first);
  assert.notDeepEqual(await shuffled(8), first);
  assert.notDeepEqual(await shuffled(undefined), await shuffled(undefined));
});

test('a seed fixes the first channel of rebalance', deadline, async () => {
  const dealt = () => receivers({ strategy: 'rebalance', up: 4, down: 3, count: 1 }, { seed: 7 });
  assert.deepEqual(await dealt(), await dealt());
});

test('partitionCustom is given the key, even null, and the subtask count', deadline, async () => {
  const { byKey, nullKey } = byLabel(await routeCustom.collect({}, { parallelism: 3 }));
  assertSameRecords(
    byKey,
    range(10, 1).map((value) => [value, (value * 2) % 3]),
  );
  assertSameRecords(
    nullKey,
    range(10, 1).map((value) => [value, 1]),
  );
});

test('a result sorted after global stays sorted', deadline, async () => {
  const sorted = await sortAll.collect({ count: 5000 }, { parallelism: 3, ...tinyRings });
  assert.deepEqual(sorted, range(5000));
});
