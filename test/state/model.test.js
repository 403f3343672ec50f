import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectedOperator } from '#internal/operators/connected.js';
import { mapOperator } from '#internal/operators/per-record.js';
import { fieldReducer } from '#internal/operators/reducers.js';
import { rollingOperator } from '#internal/operators/rolling.js';
import { ascending, assertSameRecords, deadline, range } from '../support/jobs.js';
import { seededRandom } from '../support/random.js';
import { hosted, keyedSubtask, restored } from './harness.js';

const KEYS = [0, 1, '1', true, 'a key of some length', [1], [1, 2], ['1,2'], [[1], 2]];
const text = JSON.stringify;
const fakeClock = (t) => t.mock.timers.enable({ apis: ['setTimeout', 'Date'], now: 1000 });

for (const options of [undefined, { ttlMs: 50 }]) {
  test(`state agrees with a model, across restores, with options ${text(options)}`, (t) => {
    fakeClock(t);
    for (const seed of range(10)) {
      const random = seededRandom(seed);
      const models = KEYS.map(() => ({ value: [], list: [], map: [] }));
      let subtask = keyedSubtask();
      for (const step of range(1500)) {
        if (random.next() < 0.01) subtask = restored(keyedSubtask(), subtask);
        t.mock.timers.tick(random.integer(0, 2));
        const index = random.integer(0, KEYS.length - 1);
        const model = models[index];
        const written = (item) => ({ item, until: Date.now() + (options?.ttlMs ?? Infinity) });
        const live = (items) => items.filter(({ until }) => until > Date.now()).map((w) => w.item);
        const mapKey = structuredClone(random.pick(KEYS));
        const others = model.map.filter(({ item }) => text(item[0]) !== text(mapKey));
        subtask.withKey(structuredClone(KEYS[index]), (ctx) => {
          const value = ctx.valueState('value', options);
          const list = ctx.listState('list', options);
          const map = ctx.mapState('map', options);
          random.pick([
            () => [value.set(step), (model.value = [written(step)])],
            () => [value.clear(), (model.value = [])],
            () => [list.add(step), model.list.push(written(step))],
            () => [list.addAll([1, 2]), model.list.push(written(1), written(2))],
            () => [list.update(list), (model.list = live(model.list).map(written))],
            () => [list.clear(), (model.list = [])],
            () => [map.set(mapKey, step), (model.map = [...others, written([mapKey, step])])],
            () => [map.delete(mapKey), (model.map = others)],
            () => random.next() < 0.3 && [map.clear(), (model.map = [])],
          ])();
          const where = `seed ${seed}, step ${step}`;
          const entries = live(model.map);
          const entry = entries.find(([key]) => text(key) === text(mapKey));
          assert.deepEqual(
            [value.get(), list.get(), list.length, map.size, map.get(mapKey), map.has(mapKey)],
            [
              live(model.value)[0],
              live(model.list),
              live(model.list).length,
              entries.length,
              entry?.[1],
              entry !== undefined,
            ],
            where,
          );
          assert.equal(text([...map].map(text).sort()), text(entries.map(text).sort()), where);
        });
      }
      for (const key of KEYS) {
        subtask.withKey(key, (ctx) => {
          for (const kind of ['value', 'list', 'map']) ctx[`${kind}State`](kind, options).clear();
        });
      }
      assert.equal(subtask.host.state.keys.size, 0);
    }
  });
}

test('event timers agree with a model, across restores', () => {
  for (const seed of range(10)) {
    const random = seededRandom(seed);
    const spread = random.pick([4, 40, 4000]);
    const model = new Map();
    let subtask = keyedSubtask();
    const advance = (watermark) => {
      const fired = subtask.advance(watermark);
      const due = [...model.values()].filter(([time]) => time <= watermark);
      for (const timer of due) model.delete(text(timer));
      assertSameRecords(fired, due, `seed ${seed}`);
      const times = fired.map(([time]) => time);
      assert.deepEqual(times, times.toSorted(ascending));
    };
    for (let step = 0, watermark = 0; step < 3000; step++) {
      const timer = [watermark + random.integer(-2, spread), random.pick(KEYS)];
      const method = random.next() < 0.6 ? 'register' : 'delete';
      subtask.withKey(timer[1], (ctx) => ctx.eventTimers[method](timer[0]));
      if (method === 'register') model.set(text(timer), timer);
      else model.delete(text(timer));
      if (random.next() < 0.05) advance((watermark += random.integer(1, 5)));
      if (random.next() < 0.002) subtask = restored(keyedSubtask(), subtask);
    }
    advance(Infinity);
    assert.equal(subtask.host.state.keys.size, 0);
  }
});

test('deleted timers do not pile up', () => {
  const subtask = keyedSubtask();
  for (const time of range(50_000)) {
    subtask.withKey(time % 2, ({ eventTimers }) => {
      eventTimers.register(time + 2);
      eventTimers.delete(time);
    });
  }
  assert.ok(subtask.context.eventTimers.queued < 5000);
  assert.deepEqual(subtask.advance(Infinity), [
    [50_000, 0],
    [50_001, 1],
  ]);
});

test('clock timers are restored', (t) => {
  fakeClock(t);
  const old = keyedSubtask();
  old.withKey('a', (ctx) => ctx.clockTimers.register(1100));
  const { operator, output } = restored(keyedSubtask(), old);
  const after = (ms) => [t.mock.timers.tick(ms), operator.resume(), [...output]].at(-1);
  assert.deepEqual([after(99), after(1)], [[], [[1100, 'a']]]);
});

test('expired state is freed though nothing reads it', (t) => {
  fakeClock(t);
  const subtask = keyedSubtask();
  for (const key of range(100)) {
    subtask.withKey(key, (ctx) => {
      ctx.valueState('value', { ttlMs: 100 }).set(1);
      ctx.listState('list', { ttlMs: 200 }).add(1);
      ctx.mapState('map', { ttlMs: 300 }).set(1, 1);
    });
  }
  const keysAfter = (ms) => [t.mock.timers.tick(ms), subtask.host.state.keys.size].at(-1);
  assert.deepEqual([keysAfter(299), keysAfter(100)], [100, 0]);
});

test('a time to live may change between a checkpoint and its restore', (t) => {
  fakeClock(t);
  for (const [before, after, expected] of [
    [{ ttlMs: 100 }, undefined, 'kept'],
    [{ ttlMs: 100 }, { ttlMs: 500 }, 'kept'],
    [undefined, { ttlMs: 100 }, undefined],
  ]) {
    const old = keyedSubtask();
    old.withKey('a', (ctx) => ctx.valueState('v', before).set('kept'));
    const subtask = restored(keyedSubtask(), old);
    const state = subtask.context.valueState('v', after);
    t.mock.timers.tick(200);
    assert.equal(
      subtask.withKey('a', () => state.get()),
      expected,
    );
    subtask.withKey('a', () => state.clear());
    assert.equal(subtask.host.state.keys.size, 0);
  }
});

for (const kind of ['valueState', 'listState', 'mapState']) {
  const write = (state) => (kind === 'listState' ? state.add(1) : state.set(1, 1));
  const holds = (state) => (kind === 'valueState' ? state.get() === 1 : [...state].length > 0);

  test(`a ${kind} keeps its time to live if a resumed run first asks without options`, (t) => {
    fakeClock(t);
    const old = keyedSubtask();
    old.withKey('a', (ctx) => write(ctx[kind]('s', { ttlMs: 100 })));
    const subtask = restored(keyedSubtask(), old);
    const heldAfter = (ms, options) =>
      [t.mock.timers.tick(ms), subtask.withKey('a', (ctx) => holds(ctx[kind]('s', options)))][1];
    assert.deepEqual(
      [heldAfter(99), heldAfter(1), heldAfter(0, { ttlMs: 100 })],
      [true, false, false],
    );
  });

  test(`a ${kind} that was first asked for without options can still get a time to live`, (t) => {
    fakeClock(t);
    const subtask = keyedSubtask();
    const handle = subtask.withKey('a', (ctx) => ctx[kind]('s'));
    subtask.withKey('a', () => write(handle));
    subtask.withKey('b', (ctx) => write(ctx[kind]('s', { ttlMs: 100 })));
    const held = () => ['a', 'b'].map((key) => subtask.withKey(key, () => holds(handle)));
    assert.deepEqual(held(), [true, true]);
    t.mock.timers.tick(100);
    assert.deepEqual([held(), subtask.host.state.keys.size], [[false, false], 0]);
  });
}

test('a much-used entry of a large map with a time to live is cheap to set', deadline, () => {
  const size = keyedSubtask().withKey('a', (ctx) => {
    const map = ctx.mapState('map', { ttlMs: 3_600_000 });
    for (let key = 0; key < 300_000; key++) map.set(key, 0);
    for (let count = 0; count < 2_000_000; count++) map.set(7, count);
    return [map.size, map.get(7)];
  });
  assert.deepEqual(size, [300_000, 1_999_999]);
});

test('rolling totals are restored', () => {
  const sums = () => hosted(rollingOperator('Sum', ([key]) => key, fieldReducer('sum', 1)));
  const [first, second] = [sums(), sums()];
  first.operator.push(['a', 1]);
  second.operator.push(['b', 2]);
  const { operator, output } = restored(sums(), first, second);
  for (const key of 'ab') operator.push([key, 10]);
  assert.deepEqual(output.flat(), ['a', 11, 'b', 12]);
});

test('broadcast state reaches new subtasks, and stays read-only', () => {
  const fn = { processLeft() {}, processRight: (n, ctx) => ctx.broadcastState('b').set([n], n) };
  const definition = connectedOperator(fn, { keyOfs: [], broadcastSide: 1 });
  const old = hosted(definition);
  old.operator.pushRight(7);
  const { context } = restored(hosted(definition, { subtaskIndex: 2, parallelism: 3 }), old);
  assert.deepEqual([...context.broadcastState('b')], [[[7], 7]]);
  assert.throws(() => context.broadcastState('b').clear(), /read-only/);
});

test('subtask state returns to its own subtask, and only at the same parallelism', () => {
  const subtask = (subtaskIndex, parallelism) =>
    hosted(mapOperator(String), { subtaskIndex, parallelism });
  const old = range(2).map((index) => subtask(index, 2));
  assert.equal(
    restored(subtask(2, 3), ...old)
      .context.subtaskState('at')
      .get(),
    undefined,
  );
  old.forEach(({ context }, index) => context.subtaskState('at').set(index * 10));
  assert.equal(
    restored(subtask(1, 2), ...old)
      .context.subtaskState('at')
      .get(),
    10,
  );
  assert.throws(() => restored(subtask(0, 3), ...old), /setParallelism\(2\)/);
});

test('misused state gets a clear error', () => {
  for (const [act, message] of [
    [(ctx) => ctx.valueState(), /takes a name/],
    [(ctx) => ctx.valueState('a', { ttl: 1 }), /takes \{ ttlMs \}/],
    [(ctx) => ctx.valueState('a', { ttlMs: 0 }), /above 0, but is 0/],
    [(ctx) => [ctx.valueState('a'), ctx.listState('a')], /cannot also be a listState/],
    [(ctx) => [ctx.mapState('a', {}), ctx.mapState('a', { ttlMs: 1 })], /same options each time/],
    [(ctx) => ctx.mapState('a').get({}), /A key in a map state must be/],
    [(ctx) => ctx.listState('a').addAll('text'), /Use add for one item/],
    [(ctx) => ctx.valueState('a').set(Promise.resolve()), /cannot hold a promise/],
  ]) {
    assert.throws(() => keyedSubtask().withKey(1, act), message);
  }
});
