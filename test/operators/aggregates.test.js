import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import * as jobs from '../fixtures/aggregates.js';
import { assertSameRecords, byLabel, deadline } from '../support/jobs.js';
import { range, startFor, tinyRings } from '../support/jobs.js';
import { recording } from '../support/paths.js';

const { input, cases } = recording('behaviour').rolling;
const flink = cases
  .filter(({ operation }) => !operation.includes('first=false'))
  .map((rows) => ({ ...rows, name: rows.operation.split('(')[0] }));

test("rolling aggregates give Flink's streaming rows", deadline, async () => {
  const ours = byLabel(await jobs.tuples.collect({ input }, { parallelism: 1 }));
  assert.deepEqual(ours, Object.fromEntries(flink.map((rows) => [rows.name, rows.STREAMING])));
});

test('rolling aggregates take a field name, and bigints', deadline, async () => {
  const named = ([key, amount, note]) => ({ key, amount: BigInt(amount), note });
  const params = { input: input.map(named) };
  const ours = byLabel(await jobs.namedFields.collect(params, { parallelism: 1 }));
  for (const { name, STREAMING } of flink.filter((rows) => rows.name !== 'reduce')) {
    assert.deepEqual(ours[name], STREAMING.map(named), name);
  }
});

test("untilEnd gives the values of Flink's batch rows", deadline, async () => {
  const ours = byLabel(await jobs.tuples.collect({ input, windowed: true }, { parallelism: 1 }));
  for (const { name, BATCH } of flink) {
    const isPair = ['sum', 'min', 'max'].includes(name);
    assertSameRecords(ours[name], isPair ? BATCH.map(([key, value]) => ({ key, value })) : BATCH);
  }
});

test('every untilEnd aggregate equals a sequential model', deadline, async () => {
  const count = 10_000;
  const sales = range(count).map(jobs.sale);
  const shops = Object.entries(byLabel(sales.map(({ shop, amount }) => [shop, amount])));
  const sum = (amounts) => amounts.reduce((a, b) => a + b);
  const mean = (amounts) => sum(amounts) / amounts.length;
  const models = {
    count: (amounts) => amounts.length,
    process: (amounts) => amounts.length,
    sum,
    bigSum: (amounts) => BigInt(sum(amounts)) * 2n ** 60n,
    min: (amounts) => Math.min(...amounts),
    max: (amounts) => Math.max(...amounts),
    mean,
    combinedMean: mean,
  };
  const ours = byLabel(await jobs.salesReport.collect({ count }, { parallelism: 2, ...tinyRings }));
  for (const [name, model] of Object.entries(models)) {
    assertSameRecords(
      ours[name],
      shops.map(([key, amounts]) => ({ key, value: model(amounts) })),
    );
  }
});

const carried = ({ channels }) => channels.reduce((total, { records }) => total + records, 0);

test('a hot key is combined before the edge, where that is allowed', deadline, async () => {
  const { edges } = await jobs.hotKey.execute({ count: 50_000 }, { parallelism: 1 });
  assert.equal(edges.length, 6);
  for (const edge of edges) {
    if (edge.to === 'uncombined') assert.equal(carried(edge), 50_000);
    else assert.ok(carried(edge) < 500, `${edge.to} was sent ${carried(edge)} records`);
  }
});

test('counts stay exact with very many keys', deadline, async () => {
  const counts = await jobs.manyKeys.collect({ keys: 300_000 }, { parallelism: 2 });
  assert.deepEqual(counts, [{ key: 3, value: 300_000 }]);
});

test('combining lets go of keys before the input ends', deadline, async (t) => {
  const run = startFor(t, jobs.endlessKeys, {}, { parallelism: 1 });
  for (;;) {
    const { subtasks, edges } = run.metrics();
    if (edges.some((edge) => carried(edge) > 0)) break;
    assert.ok(subtasks[0].recordsIn < 5_000_000, 'the combiner keeps every key');
    await sleep(5, null, { signal: t.signal });
  }
});
