import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineJob, PlanError, session, sliding, tumbling } from 'millrace';
import * as jobs from '../fixtures/windows.js';
import { ascending, assertSameRecords, byLabel, deadline } from '../support/jobs.js';
import { failureOf, range, tinyRings } from '../support/jobs.js';
import { recording } from '../support/paths.js';
import { seededRandom } from '../support/random.js';
import { modelWindows, randomCase } from '../support/window-model.js';

const byKey = (rows = []) => byLabel(rows.map((row) => [row.key, row]));
const sum = (values) => values.reduce((a, b) => a + b);
/** Most seeds run on one thread, which starts sooner. */
const runOptions = (seed) => ({
  parallelism: 1 + (seed % 3),
  singleThread: seed % 20 !== 1,
  ...tinyRings,
});

/** The order within a merged session is no contract. */
function comparable(rows = [], { window }, withWatermark) {
  const limit = (time) => ({ MIN: -Infinity, MAX: Infinity })[time] ?? time;
  return rows.map(({ watermark, ts, values, ...rest }) => ({
    ...rest,
    ts: limit(ts),
    values: window === 'session' ? values.toSorted(ascending) : values,
    watermark: withWatermark ? limit(watermark) : undefined,
  }));
}

const kinds = ['window', 'windowAll', 'countWindow', 'windowJoin', 'coGroup'];
for (const flink of recording('event-time').cases.filter(({ kind }) => kinds.includes(kind))) {
  test(`the case ${flink.name} gives Flink's results`, deadline, async () => {
    for (const parallelism of [1, 3]) {
      const options = { parallelism, singleThread: parallelism === 3 && flink.kind === 'window' };
      const ours = byLabel(await jobs.recorded.collect(flink, options));
      if (flink.left) {
        assertSameRecords(ours.output, flink.output);
        continue;
      }
      const rows = ({ output }) => byKey(comparable(output, flink.params, parallelism === 1));
      assert.deepEqual(rows(ours), rows(flink));
      assert.deepEqual(byKey(ours.late), byKey(flink.late));
    }
  });
}

test('firings and late records equal the model, in order', deadline, async () => {
  for (const seed of range(60)) {
    const { params, input } = randomCase(seededRandom(seed));
    const job = { kind: 'window', params, input };
    const ours = byLabel(await jobs.recorded.collect(job, runOptions(seed)));
    const { output, late } = modelWindows(input, params);
    const expected = output.map((row) => ({ ...row, ts: row.end - 1 }));
    const rows = (list) => byKey(comparable(list, params, false));
    assert.deepEqual(rows(ours.output), rows(expected), `seed ${seed}`);
    assert.deepEqual(byKey(ours.late), byKey(late), `seed ${seed}`);
  }
});

async function checkSums(seed, job, model) {
  const expected = model.output.map(({ values, ...rest }) => ({ ...rest, value: sum(values) }));
  const ours = byLabel(
    await jobs.sums.collect({ ...job, unchained: seed % 4 === 0 }, runOptions(seed)),
  );
  for (const way of ['sum', 'aggregate', 'combined', 'process']) {
    assertSameRecords(ours[way] ?? [], expected, `${way}, seed ${seed}`);
  }
  const reduced = expected.map(({ key, value, end }) => ({ key, value, end }));
  assertSameRecords(ours.reduce ?? [], reduced, `reduce, seed ${seed}`);
}

test('every way to sum equals the model, with late records dropped', deadline, async () => {
  for (const seed of range(18, 100)) {
    const job = randomCase(seededRandom(seed));
    await checkSums(seed, { ...job, late: 'drop' }, modelWindows(job.input, job.params));
  }
});

test('combining changes nothing, though records miss some of their windows', deadline, async () => {
  for (const seed of range(18, 200)) {
    const random = seededRandom(seed);
    const { params, input: all } = randomCase(
      random,
      random.pick(['tumbling', 'sliding', 'sliding']),
    );
    params.allowedLateness = 0;
    if (seed % 5 === 0) params.outOfOrderness = undefined;
    const model = modelWindows(all, params);
    const input = all.filter((record) => !model.late.includes(record));
    await checkSums(seed, { params, input, spread: seed % 2 === 1 }, model);
  }
});

test('channels that race change neither windows nor what is late', deadline, async () => {
  for (const seed of range(24, 300).filter((each) => runOptions(each).parallelism > 1)) {
    const { params, input } = randomCase(seededRandom(seed));
    params.allowedLateness = 0;
    const model = modelWindows(input, params, { ownWindowDecides: true });
    await checkSums(seed, { params, input, late: 'drop', spread: true }, model);
  }
});

test('count windows hold the last records of each key', deadline, async () => {
  const { input } = randomCase(seededRandom(1));
  for (const [size, slide] of [[1], [4], [5, 2], [2, 5], [3, 1]]) {
    const expected = Object.entries(byKey(input)).flatMap(([key, records]) =>
      range(Math.floor(records.length / (slide ?? size)), 1).map((firing) => {
        const last = records.slice(0, firing * (slide ?? size)).slice(-size);
        return { key, value: sum(last.map(({ value }) => value)) };
      }),
    );
    const ours = byLabel(await jobs.counted.collect({ input, size, slide }, runOptions(2)));
    assertSameRecords(ours.sum, expected);
    assertSameRecords(ours.reduce, expected);
  }
});

test('a join pairs the records of each key and window', deadline, async () => {
  for (const [seed, window] of ['tumbling', 'sliding', 'session', 'untilEnd'].entries()) {
    const { params, input } = randomCase(seededRandom(seed), window);
    params.outOfOrderness = 100;
    const isLeft = (value) => value % 2 === 0;
    const modelled = window === 'untilEnd' ? { size: 1e6, offset: -1000 } : params;
    const expected = modelWindows(input, modelled).output.flatMap(({ values }) =>
      values.filter(isLeft).flatMap((a) => values.filter((b) => !isLeft(b)).map((b) => [a, b])),
    );
    const left = input.filter(({ value }) => isLeft(value));
    const right = input.filter(({ value }) => !isLeft(value));
    assertSameRecords(
      await jobs.joined.collect({ left, right, params }, runOptions(seed)),
      expected,
    );
  }
});

test(
  'windows feed windows, with few keys and with more than a combiner holds',
  deadline,
  async () => {
    const expected = range(4).map((i) => ({ value: 100_000, start: i * 1e5, end: (i + 1) * 1e5 }));
    for (const [keys, outOfOrderness] of [
      [3, 0],
      [1e6, 0],
      [1e6, undefined],
    ]) {
      const params = { count: 400_000, keys, outOfOrderness };
      assert.deepEqual(await jobs.twoLevels.collect(params, { parallelism: 2 }), expected);
    }
  },
);

test('a time window is combined before the edge', deadline, async () => {
  const params = { count: 100_000, keys: 3, outOfOrderness: 0 };
  const { edges } = await jobs.twoLevels.execute(params, runOptions(0));
  const [{ records }] = edges.find(({ to }) => to.includes('first')).channels;
  assert.equal(records, 30);
});

test('a late record fails the job by default', deadline, async () => {
  const input = [20, 3].map((ts) => ({ key: 'a', ts, value: 1 }));
  for (const window of ['tumbling', 'session']) {
    const params = { window, size: 10, gap: 5, outOfOrderness: 0 };
    const error = await failureOf(jobs.sums.collect({ input, params }, runOptions(0)));
    assert.match(error.message, /ts: 3.* is late.* 16 ms behind/s);
  }
});

test('mistakes are named', deadline, async () => {
  for (const make of [
    () => tumbling(0),
    () => sliding(5, -1),
    () => session(NaN),
    () => sliding(1e9, 1),
  ]) {
    assert.throws(make, PlanError);
  }
  const messages = {
    noTimestamps: /assignTimestamps/,
    noMerge: /session windows, aggregate's merge/,
    notAWindow: /takes a window such as/,
    strayOption: /no option 'lateness'/,
    negativeLateness: /allowedLatenessMs must be/,
    emptyCount: /countWindow's size/,
    unkeyedJoin: /Call keyBy\(\) on the other/,
    afterCount: /call assignTimestamps after them/,
  };
  for (const [mistake, message] of Object.entries(messages)) {
    await assert.rejects(async () => jobs.misused.collect({ mistake }, runOptions(0)), message);
  }
});

test('a year of open windows is counted, and closes, in linear time', deadline, async (t) => {
  const minutes = 525_600;
  const job = defineJob(import.meta.url, (env) => {
    env
      .generate(minutes, (minute) => minute * 60_000)
      .assignTimestamps((time) => time)
      .keyBy(() => 'page')
      .window(tumbling(60_000))
      .count()
      .addSink(({ value }, ctx) => ctx.counter('clicks').add(value));
  });
  const options = { singleThread: true, parallelism: 1, signal: t.signal };
  const { counters, subtasks } = await job.execute({}, options);
  assert.deepEqual([counters.clicks, subtasks.at(-1).stateEntries], [minutes, 0]);
});
