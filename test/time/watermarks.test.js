import assert from 'node:assert/strict';
import { test } from 'node:test';
import { historyThenLive, routed, routes } from '../fixtures/event-time.js';
import { assertSameRecords, deadline } from '../support/jobs.js';
import { liveRun } from '../support/live.js';

const windowAt = (start) => (result) => result[0] === start;

for (const route of Object.keys(routes)) {
  test(`across ${route}, a window closes while the input is quiet`, deadline, async (t) => {
    const copies = route === 'broadcast' || route === 'union' ? 2 : 1;
    const live = liveRun(t, routed, { route }, ['a']);
    for (const time of [1, 2, 9, 10]) live.a.write(time);
    await live.until(windowAt(0));
    // One record leaves most channels with nothing to carry but the watermark.
    live.a.write(25);
    await live.until(windowAt(10));
    live.a.write(26);
    assertSameRecords(await live.finish(), [
      [0, 3 * copies],
      [10, copies],
      [20, 2 * copies],
    ]);
  });
}

for (const stampFirst of [true, false]) {
  const where = stampFirst ? 'before' : 'after';
  test(`stamped ${where} concat, a window spans history and live feed`, deadline, async (t) => {
    const live = liveRun(t, historyThenLive, { history: [1, 2, 11, 12], stampFirst }, ['a']);
    assert.deepEqual(await live.until(windowAt(0)), [0, 2]);
    for (const time of [13, 20]) live.a.write(time);
    assert.deepEqual(await live.until(windowAt(10)), [10, 3]);
    assert.deepEqual((await live.finish()).slice(2), [[20, 1]]);
  });
}
