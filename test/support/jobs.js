import assert from 'node:assert/strict';
import { inspect } from 'node:util';

/** Test options. The deadline only catches a hang, so it is generous. */
export const deadline = { timeout: 60_000 };

/** Run options. The smallest rings wrap and fill all the time. */
export const tinyRings = { channelBytes: 1024 };

export const range = (count, from = 0) => Array.from({ length: count }, (_, index) => from + index);

export const ascending = (a, b) => a - b;

const inFull = { depth: null, maxArrayLength: null, maxStringLength: null, breakLength: Infinity };

/** Asserts that two lists hold the same records, in any order. */
export function assertSameRecords(actual, expected, message) {
  const listed = (records) =>
    records.map((record) => inspect(record, { ...inFull, sorted: true })).sort();
  assert.deepEqual(listed(actual), listed(expected), message);
}

/** Turns `[label, value]` records into lists of values by label, keeping their order. */
export function byLabel(records) {
  const lists = {};
  for (const [label, value] of records) (lists[label] ??= []).push(value);
  return lists;
}

/** Joins named streams into one of `[name, record]`, so that one job can check several things. */
export function labelled(streams) {
  const [first, ...rest] = Object.entries(streams).map(([label, stream]) =>
    stream.map((record) => [label, record]),
  );
  return rest.length === 0 ? first : first.union(...rest);
}

/** The error that a promise rejects with. */
export const failureOf = (promise) =>
  promise.then(
    () => assert.fail('The job should have failed.'),
    (error) => error,
  );

/** Starts a job that may never end, and cancels it when the test `t` does. */
export function startFor(t, job, params, options) {
  const run = job.start(params, options);
  const over = Promise.allSettled([run.result]);
  t.after(() => {
    run.cancel();
    return over;
  });
  return run;
}
