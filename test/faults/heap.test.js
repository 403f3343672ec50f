import assert from 'node:assert/strict';
import { test } from 'node:test';
import { heapBudgets } from '#internal/engine/heap-budgets.js';
import { HeapWatch } from '#internal/workers/heap-watch.js';
import { churning, hoarding, hoards } from '../fixtures/hoarding.js';
import { runNode } from '../support/child.js';
import { deadline, failureOf } from '../support/jobs.js';
import { cliPath, fixture } from '../support/paths.js';

const small = { parallelism: 1, maxHeapMb: 48 };

for (const name of Object.keys(hoards)) {
  test(`${name} fails the job at the heap limit`, deadline, async () => {
    const { operator, message, cause } = await failureOf(hoarding.execute({ name }, small));
    assert.match(operator, /hoard/);
    assert.match(message, /limit is 48 MB.*entries.*maxHeapMb \(--max-heap-mb\)/);
    assert.equal(cause.code, 'ERR_WORKER_OUT_OF_MEMORY');
    if (/state|window/.test(name))
      assert.match(message, /state of hoard has [1-9][\d,]{3,} entries/);
  });
}

test('garbage does not count', deadline, async () => {
  assert.deepEqual(await churning.collect({}, small), [10_000]);
});

const limits = [
  [[], ['--max-heap-mb', '64'], /limit is 64 MB/],
  [['--max-old-space-size=128'], [], /raise Node's --max-old-space-size/],
];
for (const [nodeFlags, flags, pattern] of limits) {
  test(`${[...nodeFlags, ...flags].join(' ')} gives an error, not an abort`, deadline, async () => {
    const job = [fixture('hoarding.js'), '--job', 'hoarding', 'name=keyed state', '-p', '1'];
    const { code, stderr } = await runNode([...nodeFlags, cliPath, 'run', ...job, ...flags]);
    assert.equal(code, 1, stderr);
    assert.match(stderr, pattern);
  });
}

test('workers that outgrow the machine together are refused', () => {
  const budget = { ...heapBudgets(2).budgets[0], machineMb: 2 };
  assert.equal(new HeapWatch({ ...budget, machineMb: 1000 }).check(), undefined);
  budget.used[1] = budget.live[1] = 1;
  assert.match(new HeapWatch(budget).check().problem, /together.*can spare 2 MB/);
});
