import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';
import * as jobs from '../fixtures/state.js';
import { assertSameRecords, byLabel, deadline, range, tinyRings } from '../support/jobs.js';

const recordings = new URL('../fixtures/flink/event-time.json', import.meta.url);
const { cases } = JSON.parse(readFileSync(recordings, 'utf8'));

for (const { name, input, params, output } of cases.filter(({ kind }) => kind === 'timers')) {
  test(`Flink's case ${name}`, deadline, async () => {
    const run = (parallelism) => jobs.recordedTimers.collect({ input, params }, { parallelism });
    assert.deepEqual(await run(1), output);
    const byKey = (records) => byLabel(records.map((r) => [r.key, { ...r, watermark: null }]));
    assert.deepEqual(byKey(await run(3)), byKey(output));
  });
}

test('every kind of function on a keyed stream has state', deadline, async () => {
  const [count, keys] = [600, 6];
  const options = { parallelism: 2, singleThread: true, ...tinyRings };
  const run = jobs.everyFunction.stream({ count, keys }, options);
  const records = [];
  for await (const record of run) records.push(record);
  const outputs = byLabel(records);
  const numbered = range(keys).flatMap((key) => range(count / keys, 1).map((n) => [key, n]));
  for (const name of ['map', 'process', 'flatMap']) assertSameRecords(outputs[name], numbered);
  assertSameRecords(outputs.filter, range(keys));
  assertSameRecords(
    outputs.window,
    range(keys).map((key) => [key, 1]),
  );
  assert.equal((await run.result).counters.sink, keys * 5050);
});

test('a change to an emitted record does not reach state', deadline, async () => {
  const outputs = byLabel(await jobs.changedDownstream.collect({}, { parallelism: 1 }));
  assert.deepEqual(outputs, { keyed: [1, 2, 3], subtask: [1, 2, 3] });
});

test(
  'a flatMap that is held midway keeps its key, and its timers their place',
  deadline,
  async () => {
    const count = 300;
    const records = await jobs.heldTimers.collect({ count }, { parallelism: 1 });
    assert.equal(records.length, count * 3);
    for (const [kind, time, key, watermark] of records) {
      assert.equal(key, time % 3);
      assert.ok(watermark < time, `the ${kind} at ${time} came after the watermark ${watermark}`);
    }
  },
);

for (const singleThread of [false, true]) {
  test(
    `clock timers fire while input is quiet (singleThread ${singleThread})`,
    deadline,
    async (t) => {
      const delays = new PassThrough({ objectMode: true });
      const run = jobs.clockTimers.stream({}, { parallelism: 1, singleThread, inputs: { delays } });
      t.after(() => run.cancel());
      const results = run[Symbol.asyncIterator]();
      delays.write({ key: 'after the end', delayMs: 2 ** 40 });
      delays.write({ key: 'deleted', delayMs: 1, cancel: true });
      delays.write({ key: 'past', delayMs: -5 });
      delays.write({ key: 'soon', delayMs: 40 });
      for (const key of ['past', 'soon']) {
        const expected = { key, timeDomain: 'clock', timestamp: undefined, isEarly: false };
        assert.deepEqual((await results.next()).value, expected);
      }
      delays.end();
      assert.equal((await results.next()).done, true);
    },
  );
}

test('two keyed sides share each key’s state', deadline, async () => {
  const met = await jobs.connected.collect({ count: 2000 }, { parallelism: 2, ...tinyRings });
  assertSameRecords(met, range(2000, 1));
});

test('each unkeyed side reaches its own method', deadline, async () => {
  const outputs = byLabel(await jobs.unkeyedConnect.collect({}, { parallelism: 1 }));
  assert.deepEqual(outputs, { left: [1, 2], right: ['a'] });
});

for (const onLeft of [false, true]) {
  for (const isKeyed of [false, true]) {
    const title = `a bounded broadcast is whole first (on the left ${onLeft}, keyed ${isKeyed})`;
    test(title, deadline, async () => {
      const count = 1500;
      assertSameRecords(
        await jobs.lookup.collect({ count, onLeft, isKeyed }, { parallelism: 2, ...tinyRings }),
        range(count).map((n) => [n, (count - 1 - n) ** 2]),
      );
    });
  }
}

test('live rules take effect, and do not hold event time back', deadline, async (t) => {
  const [times, rules] = range(2).map(() => new PassThrough({ objectMode: true }));
  const run = jobs.liveRules.stream({}, { parallelism: 1, inputs: { times, rules } });
  t.after(() => run.cancel());
  const results = run[Symbol.asyncIterator]();
  const after = async (input, ...records) => {
    for (const record of records) input.write(record);
    return (await results.next()).value;
  };
  assert.equal(await after(rules, 'old'), 'old');
  assert.deepEqual(await after(times, 1, 5), [1, 'old']);
  assert.equal(await after(rules, 'new'), 'new');
  assert.deepEqual(await after(times, 9), [5, 'new']);
});

for (const [name, errorName, message] of [
  ['unkeyed', 'JobError', /keyed state and timers need keyBy\(\)/],
  ['inOpen', 'JobError', /no current key/],
  ['noOnTimer', 'JobError', /onTimer\(timestamp, ctx\)/],
  ['unkeyedTimer', 'JobError', /A timer needs keyBy\(\)/],
  ['badTime', 'JobError', /must be a number of milliseconds, but is NaN/],
  ['asyncOnTimer', 'JobError', /onTimer returned a promise/],
  ['noBroadcast', 'JobError', /needs a broadcast side/],
  ['mainWrites', 'JobError', /read-only here\. Only processRight/],
  ['broadcastKey', 'JobError', /no current key/],
  ['missingMethod', 'PlanError', /processLeft\(\) and processRight\(\)/],
  ['vagueSource', 'PlanError', /\{ bounded: true \}.*\{ bounded: false \}/],
  ['notAStream', 'PlanError', /connect takes a stream/],
]) {
  test(`the mistake ${name} gets a clear error`, deadline, () =>
    assert.rejects(jobs.mistake.collect({ name }, { parallelism: 1, singleThread: true }), {
      name: errorName,
      message,
    }),
  );
}
