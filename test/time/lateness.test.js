import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratch } from '../connectors/scratch.js';
import { fromFiles, racing, stamped, unstamped } from '../fixtures/event-time.js';
import { assertSameRecords, deadline, range, tinyRings } from '../support/jobs.js';
import { seededRandom } from '../support/random.js';

test('shuffled files give the same windows as sorted ones', deadline, async (t) => {
  const { next } = seededRandom(1);
  const sorted = range(3000, -1000);
  const shuffled = sorted
    .map((time) => [next(), time])
    .sort(([a], [b]) => a - b)
    .map(([, time]) => time);
  const expected = range(300, -100).map((index) => [index * 10, 10]);
  for (const times of [sorted, shuffled]) {
    const parts = range(3).map((n) => [
      `${n}.txt`,
      times.slice(n * 1000, n * 1000 + 1000).join('\n'),
    ]);
    const files = join(scratch(t, Object.fromEntries(parts)), '*.txt');
    assertSameRecords(await fromFiles.collect({ files }, { parallelism: 2 }), expected);
  }
});

/** A record is late if its own list had already passed the end of its window. */
function model({ lists, outOfOrdernessMs }) {
  const late = [];
  const windows = new Map();
  for (const times of lists) {
    let watermark = -Infinity;
    for (const time of times) {
      const [start, key] = [time - (time % 10), time % 3];
      const name = `${start} ${key}`;
      if (start + 9 <= watermark) late.push(['late', time]);
      else windows.set(name, [start, key, (windows.get(name)?.[2] ?? 0) + 1]);
      watermark = Math.max(watermark, time - outOfOrdernessMs - 1);
    }
  }
  assert.ok(late.length > 100);
  return [...windows.values(), ...late];
}

test('the same records are late however the threads run', deadline, async () => {
  const { integer } = seededRandom(2);
  const lists = [1, 3].map((pace) => range(3000).map((index) => index * pace + integer(0, 40)));
  const params = { lists, outOfOrdernessMs: 5 };
  const expected = model(params);
  for (const options of [
    { parallelism: 1 },
    { parallelism: 2, ...tinyRings },
    { parallelism: 3 },
    { parallelism: 3, singleThread: true },
  ]) {
    assertSameRecords(await racing.collect(params, options), expected, JSON.stringify(options));
  }
});

const quick = { singleThread: true };

test('by default a late record fails the job, which says how late it was', deadline, async () => {
  const run = stamped.collect({ times: [100, 3], options: { outOfOrdernessMs: 10 } }, quick);
  await assert.rejects(run, { name: 'JobError', message: /86 ms.*outOfOrdernessMs/ });
});

test('a timestamp that is not a finite number fails the job', deadline, async () => {
  for (const time of [NaN, Infinity, undefined, null, '12', new Date(0), 12n]) {
    const run = stamped.collect({ times: [1, time] }, quick);
    await assert.rejects(run, { name: 'JobError', message: /timestamp/i }, String(time));
  }
});

test('a time window needs timestamps on all its inputs', deadline, async () => {
  for (const beside of [false, true]) {
    const run = unstamped.collect({ beside }, quick);
    await assert.rejects(run, { name: 'PlanError', message: /assignTimestamps/ });
  }
});

test('an unbounded source needs outOfOrdernessMs', deadline, async () => {
  const run = stamped.collect({ times: [1], bounded: false }, quick);
  await assert.rejects(run, { name: 'PlanError', message: /outOfOrdernessMs/ });
});

test('bad options of assignTimestamps are refused', deadline, async () => {
  for (const [options, message] of [
    [{ outOfOrdernessMs: -1 }, /outOfOrdernessMs/],
    [{ outOfOrdernessMs: 0, idleMs: 0 }, /idleMs/],
    [{ outOfOrderness: 5 }, /has no option 'outOfOrderness'/],
  ]) {
    const run = stamped.collect({ times: [1], options }, quick);
    await assert.rejects(run, { name: 'PlanError', message });
  }
});
