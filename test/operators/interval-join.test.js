import assert from 'node:assert/strict';
import { test } from 'node:test';
import { IntervalBuffers } from '#internal/operators/joins/interval-buffers.js';
import { hotKey, misused, pairs } from '../fixtures/interval-join.js';
import { assertSameRecords, deadline, range, tinyRings } from '../support/jobs.js';
import { recording } from '../support/paths.js';
import { seededRandom } from '../support/random.js';

const flinkCases = recording('event-time').cases.filter(({ kind }) => kind === 'intervalJoin');
assert.equal(flinkCases.length, 3);

for (const { name, params, left, right, output } of flinkCases) {
  const { lower: lowerMs, upper: upperMs, outOfOrderness, ...exclusive } = params;
  const interval = { lowerMs, upperMs, ...exclusive };
  for (const parallelism of [1, 3]) {
    test(`${name} matches Flink at parallelism ${parallelism}`, deadline, async () => {
      const input = { left, right, interval, outOfOrdernessMs: outOfOrderness };
      assertSameRecords(await pairs.collect(input, { parallelism }), output);
    });
  }
}

/** Every pair of records that are in time, by two plain loops. */
function model({ left, right, interval, outOfOrdernessMs = Infinity }) {
  const results = [];
  const [lefts, rights] = [left, right].map((records) => {
    let watermark = -Infinity;
    return records.filter(({ ts, value }) => {
      const late = ts < watermark;
      if (late) results.push({ late: value });
      watermark = Math.max(watermark, ts - outOfOrdernessMs - 1);
      return !late;
    });
  });
  const { lowerMs, upperMs, lowerExclusive, upperExclusive } = interval;
  for (const a of lefts) {
    for (const b of rights) {
      const distance = b.ts - a.ts;
      if (String(a.key) !== String(b.key) || distance < lowerMs || distance > upperMs) continue;
      if (lowerExclusive && distance === lowerMs) continue;
      if (upperExclusive && distance === upperMs) continue;
      results.push({ key: a.key, left: a.value, right: b.value, ts: Math.max(a.ts, b.ts) });
    }
  }
  return results;
}

test('random joins match the model, though the function spoils its records', deadline, async () => {
  for (const seed of range(40)) {
    const { integer, pick } = seededRandom(seed);
    const step = pick([1, 1, 0.5]);
    const records = (from) =>
      range(integer(0, 300)).map((index) => ({
        key: pick(['a', 'b', 7, ['c', 1], index >> 4]),
        ts: (index - 100 + integer(-8, 8)) * step,
        value: from + index,
      }));
    const lowerMs = integer(-12, 6);
    const input = {
      left: records(0),
      right: records(1000),
      interval: {
        lowerMs,
        upperMs: lowerMs + integer(0, 12),
        lowerExclusive: pick([true, false]),
        upperExclusive: pick([true, false]),
      },
      outOfOrdernessMs: pick([undefined, 0, 5, 20]),
      late: 'tag',
    };
    const options = { ...tinyRings, parallelism: integer(1, 3), singleThread: seed >= 3 };
    assertSameRecords(await pairs.collect(input, options), model(input), `seed ${seed}`);
  }
});

test('one key with 300,000 unsorted records on each side joins', deadline, async () => {
  const { counters } = await hotKey.execute({ count: 300_000 }, { parallelism: 1 });
  assert.deepEqual({ ...counters }, { 'distance 1': 299_999 });
});

test('a late record fails the job, or is dropped and counted', deadline, async () => {
  const left = [50, 10].map((ts) => ({ key: 'a', ts, value: ts }));
  const input = { left, right: [], interval: { lowerMs: 0, upperMs: 1 }, outOfOrdernessMs: 0 };
  const options = { singleThread: true };
  await assert.rejects(pairs.collect(input, options), { name: 'JobError', message: /39 ms/ });
  const { counters } = await pairs.execute({ ...input, late: 'drop' }, options);
  assert.equal(counters.lateRecords, 1);
});

test('bad arguments are refused', deadline, async () => {
  for (const [interval, message] of [
    [{ lowerMs: 2, upperMs: 1 }, /lowerMs, 2, is above its upperMs, 1/],
    [{ lowerMs: 0 }, /upperMs must be a whole number/],
    [{ lower: 0, upperMs: 1 }, /has no option 'lower'/],
    [{ lowerMs: 0, upperMs: 1, upperExclusive: 1 }, /upperExclusive must be true or false/],
  ]) {
    const run = pairs.collect({ left: [], right: [], interval });
    await assert.rejects(run, { name: 'PlanError', message });
  }
  for (const [fault, name, message] of [
    ['unkeyed', 'PlanError', /keyBy/],
    ['unstamped', 'PlanError', /assignTimestamps/],
    ['async', 'JobError', /intervalJoin returned a promise/],
  ]) {
    await assert.rejects(misused.collect({ fault }, { singleThread: true }), { name, message });
  }
});

function saved(buffers) {
  const entries = [];
  buffers.save((key, entry) => entries.push([key, entry]));
  return structuredClone(entries);
}

test('buffers restore what they saved, sorted by time, and then expire it', () => {
  const { integer } = seededRandom(1);
  const added = range(2000).map((id) => [integer(0, 4), [id % 2, integer(0, 99), -id, { id }]]);
  const [first, second] = [new IntervalBuffers(), new IntervalBuffers()];
  for (const [key, entry] of added) first.add(first.slotOf(key), ...entry);
  for (const [key, entry] of saved(first)) second.restore(key, entry);

  const sorted = added.toSorted(([k, a], [l, b]) => k - l || a[0] - b[0] || a[1] - b[1]);
  const kept = () => saved(second).sort(([k], [l]) => k - l);
  assert.deepEqual(kept(), sorted);
  second.expire(0, 60, 10);
  const left = sorted.filter(([, [side, time]]) => side === 1 || time >= 50);
  assert.deepEqual(kept(), left);
  assert.equal(second.size(), left.length);
});

test('buffers reuse their room when the keys keep changing', () => {
  const buffers = new IntervalBuffers();
  for (const time of range(10_000)) {
    const slot = buffers.slotOf(`key ${time}`);
    assert.ok(slot <= 11);
    for (const side of [0, 1]) buffers.add(slot, side, time, time - 1, time);
    for (const side of [0, 1]) buffers.expire(side, time, 10);
  }
  assert.equal(buffers.size(), 22);
  assert.ok(buffers.index.items.length <= 25);
});
