import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as jobs from '../fixtures/isolation.js';
import { byLabel, deadline, range } from '../support/jobs.js';

const single = { parallelism: 1 };

test('changing a record in one branch never shows in another', deadline, async () => {
  const branches = byLabel(await jobs.branches.collect({}, single));
  for (const label of ['first', 'remote', 'second', 'last']) {
    assert.deepEqual(
      branches[label],
      range(50).map((id) => jobs.mark(jobs.nested(id), label)),
    );
  }
});

test('keyed state and the results emitted from it never change each other', deadline, async () => {
  const totals = [1, 3, 6];
  const reduced = totals.map((amount, index) => ({ amount, notes: range(index + 1) }));
  assert.deepEqual(byLabel(await jobs.state.collect({}, single)), {
    sum: totals.map((amount) => ({ amount, notes: [0] })),
    minBy: totals.map(() => ({ amount: 1, notes: [0] })),
    reduce: reduced,
    kept: reduced,
  });
});

for (const chained of [true, false]) {
  const name = `changing an emitted record does not change the result (chained: ${chained})`;
  test(name, deadline, async () => {
    const results = await jobs.reused.collect({ chained }, single);
    assert.deepEqual(results, [{ total: 1 }, { total: 3 }, { total: 6 }]);
  });
}

test('changing an emitted record does not change a combined aggregate', deadline, async () => {
  const results = await jobs.reusedIntoCombiner.collect({}, single);
  assert.deepEqual(results, [{ key: 'all', value: [1, 2, 3] }]);
});

test('an instance of an unregistered class in state is not shared', deadline, async () => {
  assert.deepEqual(await jobs.instanceInState.collect({}, single), [10, 20, 30]);
});
