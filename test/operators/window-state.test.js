import assert from 'node:assert/strict';
import { test } from 'node:test';
import { foldAggregator, listAggregator } from '#internal/operators/windows/aggregators.js';
import { combiner } from '#internal/operators/windows/combiner.js';
import { joinOperator } from '#internal/operators/windows/joins.js';
import { windowOperator } from '#internal/operators/windows/window-operator.js';
import { countWindowing, windowingOf } from '#internal/operators/windows/windowing.js';
import { advanceTime } from '#internal/task/hosted.js';
import { windowOf } from '../fixtures/windows.js';
import { handHost, Signal } from '../support/host.js';
import { ascending, assertSameRecords, range } from '../support/jobs.js';
import { seededRandom } from '../support/random.js';
import { randomCase } from '../support/window-model.js';

const keyOf = ({ key }) => key;
const sorted = (records) => records.map(({ value }) => value).sort(ascending);

/** An operator on a host of its own, driven by hand. */
function hosted(definition, output, channelCount = 1) {
  const push = (value) => output.push(structuredClone(value));
  const host = handHost({ channelCount, out: { push } });
  const operator = definition.create(host);
  return {
    operator,
    state: [...host.state.parts].find(([name]) => name.endsWith('windows'))?.[1],
    push(record, watermark) {
      const side = operator.pushRight && record.value % 2 ? operator.pushRight : operator.push;
      side(record, { timestamp: record.ts, watermark });
    },
    advance: (watermark) => advanceTime({ operator, host }, watermark),
  };
}

/** The output, when the state moves to a new operator after every `period` records. */
function run(definition, { input, params }, channelCount, period) {
  const output = [];
  let subtask = hosted(definition, output, channelCount);
  let own = -Infinity;
  for (const record of structuredClone(input)) {
    subtask.push(record, own);
    own = Math.max(own, record.ts - params.outOfOrderness - 1);
    // Another channel holds the watermark back.
    const watermark = channelCount === 1 ? own : own - 15;
    subtask.advance(watermark);
    if (record.value % period !== 0) continue;
    const next = hosted(definition, output, channelCount);
    subtask.state.save((key, entry) => next.state.restore(key, structuredClone(entry)));
    assert.equal(next.state.size(), subtask.state.size());
    subtask = next;
    subtask.advance(watermark);
  }
  subtask.advance(Infinity);
  subtask.operator.end();
  return { output, left: subtask.state.size() };
}

const single = (windowing, aggregator) =>
  windowOperator('Window', windowing, [{ ...aggregator, keyOf }], aggregator);

for (const kind of ['tumbling', 'sliding', 'session', 'untilEnd', 'count']) {
  test(`${kind} windows survive being saved and restored, and are freed`, () => {
    for (const seed of range(6)) {
      const job = randomCase(seededRandom(seed), kind);
      const options = { allowedLatenessMs: job.params.allowedLateness, late: 'drop' };
      const windowing =
        kind === 'count'
          ? countWindowing(4, 2 + (seed % 4))
          : windowingOf('window', windowOf(job.params), options);
      const definitions = [
        single(windowing, foldAggregator('sum', 'value')),
        single(
          windowing,
          listAggregator((records, ctx) => ctx.emit(sorted(records))),
        ),
      ];
      if (kind !== 'count') {
        const both = (lefts, rights, ctx) => ctx.emit([sorted(lefts), sorted(rights)]);
        definitions.push(joinOperator('coGroup', windowing, [keyOf, keyOf], both));
      }
      for (const definition of definitions) {
        const straight = run(definition, job, 1 + (seed % 2), Infinity);
        const moved = run(definition, job, 1 + (seed % 2), 37);
        assert.ok(straight.output.length > 0);
        assertSameRecords(moved.output, straight.output, `seed ${seed}`);
        if (kind !== 'count') assert.equal(moved.left, 0);
      }
    }
  });
}

test('a combiner saves nothing, and empties itself before a barrier', () => {
  for (const window of ['tumbling', 'untilEnd']) {
    const output = [];
    const windowing = windowingOf('window', windowOf({ window, size: 10 }), {});
    const subtask = hosted(combiner(keyOf, foldAggregator('sum', 'value'), windowing), output);
    for (const ts of [1, 2]) subtask.push({ key: 'a', ts, value: ts }, -Infinity);
    subtask.advance(8);
    assert.deepEqual(output, []);
    subtask.operator.beforeBarrier();
    subtask.operator.end();
    assert.deepEqual(output, [{ key: 'a', acc: 3 }]);
    assert.equal(subtask.state, undefined);
  }
});

test('a combiner empties itself before its subtask goes idle', () => {
  const output = [];
  const windowing = windowingOf('window', windowOf({ window: 'tumbling', size: 10 }), {});
  const subtask = hosted(combiner(keyOf, foldAggregator('sum', 'value'), windowing), output);
  subtask.push({ key: 'a', ts: 1, value: 5 }, -Infinity);
  subtask.operator.signal(Signal.Idle, 1);
  assert.deepEqual(output, [{ key: 'a', acc: 5 }]);
});
