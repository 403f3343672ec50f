import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { Worker } from 'node:worker_threads';
import { Doorbell } from '#internal/channels/doorbell.js';
import { deadline } from '../support/jobs.js';
import { fixture } from '../support/paths.js';

const [INPUT, ROOM] = [1, 2];
const never = () => false;
const newBell = () => new Doorbell(new Int32Array(new SharedArrayBuffer(4)), 0);

test('a sleep ends at once if there is work, and otherwise when its time is up', () => {
  assert.equal(
    newBell().sleep(INPUT, () => true, Infinity),
    true,
  );
  assert.equal(newBell().sleep(INPUT, never, 1), false);
});

test('a ring between the last look and the sleep is not missed', () => {
  const bell = newBell();
  const lookAndMiss = () => (bell.ring(INPUT), false);
  assert.equal(bell.sleep(INPUT, lookAndMiss, 30_000), true);
  assert.equal(bell.listen(lookAndMiss, assert.fail), false);
});

test('a sleeper is woken only for what it wants, and a ring is not kept for later', () => {
  const bell = newBell();
  assert.equal(
    bell.sleep(INPUT, () => (bell.ring(ROOM), false), 1),
    false,
  );
  bell.ring(INPUT);
  assert.equal(bell.sleep(INPUT, never, 1), false);
});

test('a wait that is left from an earlier sleep serves the next', deadline, async (t) => {
  const alive = setInterval(() => {}, 1000);
  t.after(() => clearInterval(alive));
  const bell = newBell();
  let rings = 0;
  await new Promise((resolve) => {
    const onRing = () => resolve(rings++);
    assert.equal(bell.listen(never, onRing), true);
    bell.stopListening();
    assert.equal(bell.listen(never, onRing), true);
    bell.ring(ROOM);
  });
  await new Promise(setImmediate);
  assert.equal(rings, 1);
});

test('two threads that wake each other never both sleep', deadline, async () => {
  const words = new Int32Array(new SharedArrayBuffer(12));
  const players = [0, 1].map(
    (side) =>
      new Worker(fixture('programs/ping-pong.js'), { workerData: { words, side, turns: 4000 } }),
  );
  await Promise.all(players.map((player) => once(player, 'exit')));
  assert.equal(words[2], 4000);
});
