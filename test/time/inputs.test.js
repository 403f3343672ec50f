import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { oneFarAhead, twoInputs } from '../fixtures/event-time.js';
import { deadline, startFor } from '../support/jobs.js';
import { SharedCount, SharedLatch } from '../support/latch.js';
import { liveRun } from '../support/live.js';

/** Only input `b` can go idle. */
function start(t, idleMs) {
  const live = liveRun(t, twoInputs, { idleMs }, ['a', 'b'], { parallelism: 1 });
  return {
    ...live,
    /** Gives the watermark that the record met. */
    async send(input, time) {
      live[input].write(time);
      return (await live.until(({ seen }) => seen === time)).watermark;
    },
    fired: (time) => live.until(({ fired }) => fired === time),
  };
}

test('time follows the slowest active input', deadline, async (t) => {
  const { send, fired } = start(t);
  await send('a', 100);
  assert.equal(await send('a', 200), -Infinity);
  await send('b', 10);
  await send('b', 20);
  await fired(10);
  assert.equal(await send('a', 300), 19);
  await send('b', 1000);
  await fired(200);
  assert.equal(await send('b', 2000), 299);
});

test('a finished input no longer holds time', deadline, async (t) => {
  const { a, send, fired } = start(t);
  await send('a', 5);
  await send('b', 100);
  await send('b', 200);
  a.end();
  await fired(100);
  assert.equal(await send('b', 300), 199);
});

test('an input that never spoke goes idle', deadline, async (t) => {
  const { send, fired } = start(t, 20);
  await send('a', 10);
  await send('a', 20);
  await fired(10);
  assert.equal(await send('a', 30), 19);
});

test('time does not go back when an idle input speaks again', deadline, async (t) => {
  const { send, fired } = start(t, 20);
  await send('b', 1);
  await send('a', 100);
  await send('a', 200);
  await fired(100);
  assert.equal(await send('b', 2), 199);
  assert.equal(await send('a', 300), 199);
  await fired(200);
});

test('a finished input beside an idle one does not end time', deadline, async (t) => {
  const { a, send, fired, finish } = start(t, 20);
  await send('a', 10);
  await send('a', 20);
  await fired(10);
  a.end();
  // Nothing may come of the end, so there is nothing to wait for.
  await sleep(200);
  assert.equal(await send('b', 30), 19);
  await fired(20);
  assert.deepEqual((await finish()).at(-1), { fired: 30 });
});

test('a source far ahead in event time waits for the other', deadline, async (t) => {
  const count = 1_000_000;
  const [made, released] = [new SharedCount(), new SharedLatch()];
  const a = new PassThrough({ objectMode: true });
  a.write(0);
  const options = { parallelism: 2, inputs: { a } };
  const params = { count, made: made.buffer, released: released.buffer };
  const run = startFor(t, oneFarAhead, params, options);
  await made.settled(300);
  released.open();
  a.end();
  assert.equal((await run.result).counters.records, count + 1);
});
