import assert from 'node:assert/strict';
import { test } from 'node:test';
import { benchJob, reportText } from 'millrace/bench';
import { bySubtask, counted, squares } from '../fixtures/bench-jobs.js';

const timeout = 60_000;
const TINY = { parallelisms: [1, 2], runs: 1, runOptions: { singleThread: true } };
const column = ({ results }, name) => results.map((result) => result[name]);

test('the same records in another order are the same result', { timeout }, async () => {
  const report = await benchJob(squares, { count: 100 }, { ...TINY, runs: 2 });
  assert.deepEqual(column(report, 'sameResult'), [true, true]);
  assert.deepEqual(column(report, 'records'), [100, 100]);
  const [one, two] = report.results;
  assert.deepEqual(column(report, 'speedUp'), [1, one.durationMs / two.durationMs]);
});

test('records that depend on the parallelism are pointed out', { timeout }, async () => {
  const report = await benchJob(bySubtask, {}, TINY);
  assert.deepEqual(column(report, 'sameResult'), [true, false]);
  assert.match(reportText(report), /same\n.*DIFFERS\n/);
});

test('a job that ends in a sink is checked by its counters', { timeout }, async () => {
  const steady = await benchJob(counted, {}, TINY);
  assert.deepEqual(column(steady, 'sameResult'), [true, true]);
  assert.deepEqual(column(steady, 'imbalance'), [1, 2]);
  const varying = await benchJob(counted, { perSubtask: true }, TINY);
  assert.deepEqual(column(varying, 'sameResult'), [true, false]);
});
