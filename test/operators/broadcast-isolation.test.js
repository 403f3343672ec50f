import assert from 'node:assert/strict';
import { test } from 'node:test';
import jobs from '../fixtures/broadcast-changes.cjs';
import { deadline } from '../support/jobs.js';

const single = { parallelism: 1, singleThread: true };
const refusal = {
  name: 'JobError',
  message: /'rule' in the broadcast state 'rules' was changed outside processRight.*Change a copy/,
};
const newTurn = () => new Int32Array(new SharedArrayBuffer(4));

test('a change to broadcast state from the main side fails the job', deadline, async () => {
  for (const change of jobs.changeNames) {
    for (const during of ['processLeft', 'onTimer', 'end']) {
      await assert.rejects(jobs.changing.execute({ change, during }, single), refusal);
    }
  }
  const params = { change: 'field', during: 'processLeft' };
  await assert.rejects(jobs.changing.execute(params, { parallelism: 2 }), refusal);
});

test("the main side's change is not taken for the broadcast side's", deadline, async () => {
  const params = { turn: newTurn(), mainChanges: true };
  await assert.rejects(jobs.takingTurns.collect(params, single), refusal);
});

test('the broadcast side and later steps may change their objects', deadline, async () => {
  assert.deepEqual(await jobs.takingTurns.collect({ turn: newTurn() }, single), [
    [10, 2, 1],
    [20, 2, 2],
    [30, 2, 3],
  ]);
});

test('every record may read a large table under one key', deadline, async () => {
  const { counters } = await jobs.largeTable.execute({ size: 100_000 }, single);
  assert.equal(counters.sum, 200_000);
});
