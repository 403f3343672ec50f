// Where a checkpoint meets another feature. The model test looks for such faults at random; these
// force the order that once went wrong.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { defineJob, untilEnd } from 'millrace';
import { assertSameRecords, deadline, range } from '../support/jobs.js';
import { blockFor } from '../support/latch.js';
import { scratchFolder } from '../support/paths.js';

/**
 * Runs a job once for each of `parallelisms`. `build` gets the run, and a source of the numbers below
 * 10 per run; every run but the last stops after its own ten. Gives the records of all runs.
 */
async function inRuns(t, parallelisms, build) {
  // Only a stop takes a checkpoint, so none is under way to delay it.
  const checkpoint = { dir: scratchFolder(t), intervalMs: 600_000 };
  const records = [];
  for (const [index, parallelism] of parallelisms.entries()) {
    const run = { index, stop: () => void handle.stop().catch(() => {}) };
    const numbers = (env) =>
      env.fromSource(
        async function* (ctx) {
          const offset = ctx.subtaskState('offset');
          for (let n = offset.get() ?? 0; n < (index + 1) * 10; n++) {
            offset.set(n + 1);
            yield n;
          }
          if (index === parallelisms.length - 1) return;
          run.stop();
          await once(ctx.signal, 'abort');
        },
        { bounded: true },
      );
    const job = defineJob(import.meta.url, (env) => build(env, numbers, run));
    const handle = job.stream({}, { singleThread: true, parallelism, checkpoint });
    for await (const record of handle) records.push(record);
  }
  return records;
}

test('a record that comes as a barrier is due passes a chained mapAsync', deadline, async (t) => {
  const records = await inRuns(t, [1, 1], (env, _, { index, stop }) =>
    env
      .fromSource(async function* (ctx) {
        const offset = ctx.subtaskState('offset');
        for (let n = offset.get() ?? 0; n < 20; n++) {
          if (n === 10 && index === 0) stop();
          if (n >= 10) await setImmediate();
          offset.set(n + 1);
          yield n;
        }
      })
      .mapAsync(async (n) => (await setImmediate(), setImmediate(n)), { concurrency: 16 }),
  );
  assert.deepEqual(records, range(20));
});

test('a record that is emitted while a barrier is prepared fails the job', deadline, async (t) => {
  let emit;
  const running = inRuns(t, [1, 1], (env, numbers) => {
    const stream = numbers(env).map({ open: (ctx) => (emit = ctx.emit), map: (n) => n });
    stream.addSink({ write() {}, onCheckpoint: () => emit(-1) });
    return stream.mapAsync((n) => setImmediate(n));
  });
  await assert.rejects(running, { operator: 'Map Async', message: /while a checkpoint/ });
});

const sorter = (keep, more) => ({
  process: (n, ctx) => void keep(ctx).push(n),
  end: (ctx) => keep(ctx).toReversed().forEach(ctx.emit),
  ...more,
});

function inState(ctx) {
  const seen = ctx.subtaskState('seen');
  if (seen.get() === undefined) seen.set([]);
  return seen.get();
}

test('end may emit what subtaskState kept across a resume', deadline, async (t) => {
  const records = await inRuns(t, [1, 1], (env, numbers) => numbers(env).process(sorter(inState)));
  assert.deepEqual(records, range(20).reverse());
});

for (const [name, before] of Object.entries({
  'no state': (stream) => stream,
  'only keyed state': (stream) => stream.keyBy(() => 0),
})) {
  test(`a resumed function with ${name} may not emit from end`, deadline, async (t) => {
    const running = inRuns(t, [1, 1], (env, numbers) => {
      const seen = [];
      return before(numbers(env)).process(sorter(() => seen));
    });
    await assert.rejects(running, { name: 'JobError', message: /subtaskState.*stateless: true/ });
  });
}

test('a resumed function may not forget records that all came before', deadline, async (t) => {
  const running = inRuns(t, [1, 1], (env, numbers) => {
    const seen = [];
    const early = numbers(env).filter((n) => n < 10);
    return early.process(sorter(() => seen));
  });
  await assert.rejects(running, { name: 'JobError', message: /subtaskState/ });
});

test(
  'a function whose records all come after the resume may emit from end',
  deadline,
  async (t) => {
    const records = await inRuns(t, [1, 1, 1], (env, numbers) => {
      const seen = [];
      const counts = numbers(env).windowAll(untilEnd()).count();
      return counts.global().process(sorter(() => seen));
    });
    assert.deepEqual(records, [{ value: 30 }]);
  },
);

test('a function that says it is stateless may emit from end', deadline, async (t) => {
  const footer = { stateless: true, map: (n) => n, end: (ctx) => ctx.emit('end') };
  const records = await inRuns(t, [1, 1], (env, numbers) => numbers(env).map(footer));
  assert.deepEqual(records, [...range(20), 'end']);
});

test('end runs once, also if a later run is stopped before it gets there', deadline, async (t) => {
  const records = await inRuns(t, [1, 1, 1], (env, numbers, { index, stop }) => {
    // The second run is stopped while it passes over the records of the first.
    function* once() {
      if (index === 1) stop();
      yield* range(2000);
    }
    const footer = { stateless: true, filter: () => false, end: (ctx) => ctx.emit('end') };
    return env.fromCollection(once()).filter(footer).concat(numbers(env));
  });
  assert.deepEqual(records, ['end', ...range(30)]);
});

test('generate keeps its subtaskState', deadline, async (t) => {
  const records = await inRuns(t, [1, 1], (env, _, { index, stop }) =>
    env
      .generate(5000, (n, ctx) => {
        if (n === 10 && index === 0) stop();
        // At full speed, one turn could make all the rest before the barrier is asked for.
        if (n >= 10 && index === 0) blockFor(5);
        const made = ctx.subtaskState('made');
        made.set(made.get() ?? { count: 0 });
        made.get().count++;
        return made.get();
      })
      .map((made) => (made.count *= -1)),
  );
  assert.deepEqual(
    records,
    range(5000, 1).map((count) => -count),
  );
});

const counted = (env, numbers) =>
  numbers(env)
    .keyBy((n) => n % 5)
    .window(untilEnd())
    .count();

test('a job takes its key groups from its checkpoint', deadline, async (t) => {
  // By themselves, 8 subtasks have 128 key groups and 96 have 256.
  for (const parallelisms of [
    [8, 96, 3],
    [96, 8, 3],
  ]) {
    assertSameRecords(
      await inRuns(t, parallelisms, counted),
      range(5).map((key) => ({ key, value: 6 })),
    );
  }
});

test('more subtasks than the checkpoint has key groups are refused', deadline, async (t) => {
  await assert.rejects(inRuns(t, [8, 129], counted), {
    name: 'PlanError',
    message: /maxParallelism of 128.*at most 128/,
  });
});
