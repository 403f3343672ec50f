import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { deadline, range } from '../support/jobs.js';
import { Signal, wired } from './wired.js';

const IDLE = 2;
const CANCELLED = 2;
const never = () => false;

/** Starts a sleep, and resolves once the scheduler has had its last look. */
async function asleep(scheduler) {
  const sleep = { ended: false };
  await new Promise((resolve) => {
    sleep.done = scheduler.sleep(IDLE, () => (resolve(), false)).then(() => (sleep.ended = true));
  });
  await setImmediate();
  return sleep;
}

for (const [cause, wake] of Object.entries({
  'its own wake': ({ senders }) => senders[0].scheduler.wake(),
  'a stop': ({ board }) => board.requestStop(),
  'a checkpoint': ({ board }) => board.requestCheckpoint(1, false),
  'a halt': ({ board }) => board.requestHalt(CANCELLED),
  'a reader that closes': ({ gate }) => gate.close(),
})) {
  test(`a sleep lasts until ${cause}`, deadline, async (t) => {
    const wires = wired(t, [{}]);
    const sleep = await asleep(wires.senders[0].scheduler);
    assert.equal(sleep.ended, false);
    wake(wires);
    assert.equal(await sleep.done, true);
  });
}

test('a wake before a sleep counts until the next turn', deadline, async (t) => {
  const [{ scheduler }] = wired(t, [{}]).senders;
  scheduler.wake();
  await scheduler.sleep(IDLE, assert.fail);
  scheduler.beginTurn();
  assert.equal((await asleep(scheduler)).ended, false);
});

test('what is buffered is published before a sleep', deadline, async (t) => {
  const { senders, read } = wired(t, [{}]);
  senders[0].writer.push(1);
  assert.deepEqual(read(), []);
  await asleep(senders[0].scheduler);
  assert.deepEqual(read(), [1]);
});

test('a halt ends the wait for a promise, and the next turn', deadline, async (t) => {
  const { board, senders } = wired(t, [{}]);
  const [{ scheduler }] = senders;
  assert.equal(await scheduler.settle(setImmediate('done')), 'done');
  const waiting = scheduler.settle(new Promise(never));
  board.requestHalt(CANCELLED);
  await assert.rejects(waiting, { name: 'AbortError' });
  assert.throws(() => scheduler.beginTurn(), { name: 'AbortError' });
});

test('a full ring holds a subtask that may not block, and loses nothing', (t) => {
  const { senders, read } = wired(t, [{}]);
  const [{ scheduler, writer, send }] = senders;
  send(...range(500));
  assert.equal(scheduler.held, true);
  const records = [];
  while (records.length < 500) {
    records.push(...read());
    writer.drainQueues();
    writer.flush();
  }
  assert.deepEqual(records, range(500));
});

test('a watermark behind a full ring goes out, whenever room comes', deadline, async (t) => {
  for (const roomComesFirst of [true, false]) {
    // One of these counts fills the ring exactly, so that only the watermark has to wait.
    for (const count of range(70)) {
      const { senders, read } = wired(t, [{ timed: true }]);
      const [{ scheduler, writer }] = senders;
      for (const n of range(count)) writer.push(n);
      if (scheduler.held) continue;
      writer.signal(Signal.Watermark, 5);
      writer.flush();
      const seen = roomComesFirst ? read() : [];
      const sleep = await asleep(scheduler);
      seen.push(...read());
      if (!roomComesFirst && seen.length === count) {
        await sleep.done;
        scheduler.beginTurn();
        await asleep(scheduler);
        seen.push(...read());
      }
      assert.deepEqual(seen, [...range(count), ['Watermark', 5]]);
    }
  }
});
