import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineJob, outputTag, tumbling } from 'millrace';
import * as jobs from '../fixtures/isolation.js';
import { byLabel, deadline, range } from '../support/jobs.js';

const single = { parallelism: 1 };

test('changing a record in one branch never shows in another', deadline, async () => {
  const branches = byLabel(await jobs.branches.collect({}, single));
  for (const label of ['first', 'remote', 'second', 'last']) {
    assert.deepEqual(
      branches[label],
      range(50).map((id) => jobs.mark(jobs.nested(id), label)),
    );
  }
});

test('keyed state and the results emitted from it never change each other', deadline, async () => {
  const totals = [1, 3, 6];
  const reduced = totals.map((amount, index) => ({ amount, notes: range(index + 1) }));
  assert.deepEqual(byLabel(await jobs.state.collect({}, single)), {
    sum: totals.map((amount) => ({ amount, notes: [0] })),
    minBy: totals.map(() => ({ amount: 1, notes: [0] })),
    reduce: reduced,
    kept: reduced,
  });
});

for (const chained of [true, false]) {
  const name = `changing an emitted record does not change the result (chained: ${chained})`;
  test(name, deadline, async () => {
    const results = await jobs.reused.collect({ chained }, single);
    assert.deepEqual(results, [{ total: 1 }, { total: 3 }, { total: 6 }]);
  });
}

test('changing an emitted record does not change a combined aggregate', deadline, async () => {
  const results = await jobs.reusedIntoCombiner.collect({}, single);
  assert.deepEqual(results, [{ key: 'all', value: [1, 2, 3] }]);
});

test('an instance of an unregistered class in state is not shared', deadline, async () => {
  assert.deepEqual(await jobs.instanceInState.collect({}, single), [10, 20, 30]);
});

const link = () => new URL('file:///a');
const byKey = (env) => env.fromElements(1, 1).keyBy((n) => n);
const follow = (stream) => stream.map((record) => (record.url.pathname += 'b'));
const collect = (build) =>
  defineJob(import.meta.url, build).collect({}, { singleThread: true, parallelism: 1 });

const inState = (state) => (state.set(state.get() ?? { url: link() }), state.get());

for (const [holder, build] of Object.entries({
  'keyed state': (env) => follow(byKey(env).map((_, ctx) => inState(ctx.valueState('s')))),
  'subtask state': (env) =>
    follow(env.fromElements(1).map((_, ctx) => inState(ctx.subtaskState('s')))),
  'a rolling total': (env) =>
    follow(
      byKey(env)
        .reduce(() => ({ url: link() }))
        .filter((total) => total.url),
    ),
  'a window that stays open': (env) =>
    env
      .fromElements(1, 20)
      .assignTimestamps((n) => n, { outOfOrdernessMs: 0 })
      .windowAll(tumbling(10), { allowedLatenessMs: 100 })
      .aggregate({ create: () => ({ url: link() }), add() {} })
      .map(({ value }) => value.url.href),
  'a side output'(env) {
    const tag = outputTag('side');
    const main = env.fromElements(1).process((_, ctx) => {
      const record = { url: link() };
      ctx.emit(record);
      ctx.emitTo(tag, record);
    });
    return follow(main).union(follow(main.sideOutput(tag)));
  },
})) {
  test(`an object that cannot be copied may not be shared with ${holder}`, async () => {
    await assert.rejects(collect(build), /url is an instance of URL, which cannot be copied/);
  });
}

test('an object that cannot be copied passes on if nothing else holds it', async () => {
  const fresh = (_, ctx) => (inState(ctx.valueState('s')), { url: link() });
  assert.deepEqual(await collect((env) => follow(byKey(env).map(fresh))), ['/ab', '/ab']);
});

test("a later step cannot change an interval join's state", async () => {
  const counts = await collect((env) => {
    const timed = env.fromElements(1, 100).assignTimestamps((n) => n);
    const keyed = timed.keyBy(() => 0);
    const count = (_left, _right, ctx) => {
      const state = ctx.valueState('pairs');
      state.set({ pairs: (state.get()?.pairs ?? 0) + 1 });
      return state.get();
    };
    return keyed
      .intervalJoin(keyed, { lowerMs: 0, upperMs: 0 }, count)
      .map((result) => (result.pairs *= 10));
  });
  assert.deepEqual(counts, [10, 20]);
});
