import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { Board } from '#internal/workers/board.js';
import { Scheduler } from '#internal/workers/scheduler.js';
import { deadline } from '../support/jobs.js';

// The values of const enums, which the build leaves out.
const [FOR_INPUT, FOR_PROMISE] = [1, 4];
const CANCELLED = 2;

/** A subtask that is done after its first turn, unless `overrides` say otherwise. */
function subtask(rank, overrides) {
  return {
    rank,
    waiting: FOR_INPUT,
    isDone: false,
    isReady() {
      return !this.isDone;
    },
    work() {
      this.isDone = true;
    },
    takeTurn(now) {
      this.work();
      return now;
    },
    flushIfDue() {},
    flush() {},
    markStalled() {},
    ...overrides,
  };
}

function newThread(t) {
  const alive = setInterval(() => {}, 1000);
  t.after(() => clearInterval(alive));
  const board = Board.create([[0]]);
  return { board, scheduler: new Scheduler(board.bell(0), false) };
}

test('later chains get their turns first', deadline, async (t) => {
  const turns = [];
  function work() {
    this.isDone = turns.push(this.rank) > 3;
  }
  await newThread(t).scheduler.run([1, 0, 2].map((rank) => subtask(rank, { work })));
  assert.deepEqual(turns, [2, 1, 0, 2, 1, 0]);
});

for (const [cause, wake] of Object.entries({
  'its own wake': ({ scheduler }) => scheduler.wake(),
  'a stop': ({ board }) => board.requestStop(),
  'a checkpoint': ({ board }) => board.requestCheckpoint(1, false),
  'a halt': ({ board }) => board.requestHalt(CANCELLED),
})) {
  test(`a thread flushes, and then sleeps until ${cause}`, deadline, async (t) => {
    const thread = newThread(t);
    let [looks, ready] = [0, false];
    const sleeper = subtask(0, {
      isDirty: true,
      isReady: () => (looks++, ready),
      flush: () => (sleeper.isDirty = false),
    });
    const running = thread.scheduler.run([sleeper]);
    while (sleeper.isDirty) await setImmediate();
    const looksAsleep = looks;
    ready = true;
    for (let turn = 0; turn < 10; turn++) await setImmediate();
    assert.equal(looks, looksAsleep);
    wake(thread);
    await running;
    assert.equal(sleeper.isDone, true);
  });
}

for (const [name, reader, expected] of [
  ['runs the later subtasks until there is room', {}, true],
  [
    'gives up on one that needs the event loop',
    { waiting: FOR_PROMISE, isReady: () => false },
    false,
  ],
]) {
  test(`a wait inside a call ${name}`, deadline, async (t) => {
    const { scheduler } = newThread(t);
    let [inCall, outcome] = [false, undefined];
    const later = subtask(2, { isReady: () => inCall && !later.isDone, ...reader });
    const earlier = subtask(0);
    const caller = subtask(1, {
      work() {
        inCall = true;
        const hadRoom = scheduler.waitInCall(this, () => later.isDone, assert.fail);
        outcome = { hadRoom, earlierRan: earlier.isDone };
        this.isDone = later.isDone = true;
      },
    });
    await scheduler.run([earlier, caller, later]);
    assert.deepEqual(outcome, { hadRoom: expected, earlierRan: false });
  });
}
