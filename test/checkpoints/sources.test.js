import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { serialize } from 'node:v8';
import { CallerInput, inputSource } from '#internal/connectors/caller-input.js';
import { functionSource } from '#internal/connectors/function-source.js';
import { collectionSource } from '#internal/connectors/iterables.js';
import { generatorSource, sequenceSource } from '#internal/connectors/sequences.js';
import { ascending, deadline, range } from '../support/jobs.js';
import { seededRandom } from '../support/random.js';
import { runSource, runToEnd } from './source-runs.js';

const all = (runs) => runs.flatMap(({ inChunkOrder }) => inChunkOrder);
const refusal = (message) => ({ name: 'PlanError', message });
const once = (definition, settings) =>
  runSource(definition, { random: seededRandom(1), checkpoints: 1, ...settings });

const COUNT = 20_000;
const NUMBERED = {
  generate: [() => generatorSource(COUNT, (index) => index), range(COUNT)],
  fromSequence: [() => sequenceSource(-7, COUNT - 8), range(COUNT, -7)],
};

for (const [name, [define, expected]] of Object.entries(NUMBERED)) {
  test(`${name} resumes at any parallelism, each subtask rising`, deadline, async () => {
    for (let seed = 0; seed < 20; seed++) {
      const random = seededRandom(seed);
      const runs = await runToEnd(define, random, () => ({ parallelism: random.integer(1, 6) }));
      assert.ok(runs.length > 3);
      assert.deepEqual(all(runs).sort(ascending), expected, `seed ${seed}`);
      for (const share of runs.flatMap(({ bySubtask }) => bySubtask)) {
        assert.deepEqual(share, share.toSorted(ascending));
      }
    }
  });

  test(`${name} keeps each subtask's share at the same parallelism`, deadline, async () => {
    const random = seededRandom(2);
    const whole = await runSource(define(), { random, parallelism: 3 });
    const runs = await runToEnd(define, random, () => ({ parallelism: 3 }));
    const shares = range(3).map((index) => runs.flatMap(({ bySubtask }) => bySubtask[index]));
    assert.deepEqual(shares, whole.bySubtask);
  });

  test(`${name} resumes in order`, deadline, async () => {
    const random = seededRandom(3);
    const runs = await runToEnd(define, random, () => {
      const parallelism = random.integer(1, 4);
      return { parallelism, ordered: parallelism > 1 };
    });
    assert.deepEqual(all(runs), expected);
  });
}

test('positions stay small however often a sequence is resumed', deadline, async () => {
  const random = seededRandom(4);
  for (const source of [generatorSource(Infinity, (i) => i), sequenceSource(0, 1e12)]) {
    let from;
    for (let run = 0; run < 300; run++) {
      from = await once(source, { random, from, parallelism: random.integer(1, 5) });
    }
    assert.ok(serialize(from.saved).length < 4000);
  }
});

const arrayInput = (given) => {
  const input = new CallerInput('rows', given);
  input.claim();
  return inputSource('rows', input);
};

test('collections and array inputs resume where they were', deadline, async () => {
  const values = range(5000);
  for (const define of [
    () => collectionSource(values),
    () => collectionSource(values.values()),
    () => arrayInput(values),
  ]) {
    const runs = await runToEnd(define, seededRandom(5), () => ({ pollsApart: 30 }));
    assert.ok(runs.length > 1);
    assert.deepEqual(all(runs), values);
  }
});

test('a changed count or range is refused', async () => {
  for (const [define, message] of [
    [(n) => generatorSource(n, (i) => i), /was generate\(900\), and is now generate\(901\)/],
    [(n) => sequenceSource(1, n), /was fromSequence\(1, 900\)/],
    [(n) => collectionSource(range(n)), /collection of 900 values/],
    [(n) => arrayInput(range(n)), /input of 900 records/],
  ]) {
    const from = await once(define(900));
    await assert.rejects(once(define(901), { from }), refusal(message));
  }
});

test('an input that is not an array is refused', async () => {
  await assert.rejects(once(arrayInput(range(3).values())), refusal(/rows.* cannot be replayed/));
});

const LAST = 600;
const IDIOMS = {
  *'sets, then yields'(state) {
    for (let i = state.get() ?? 0; i < LAST; i++) {
      state.set(i + 1);
      yield i;
    }
  },
  *'yields, then sets'(state) {
    for (let i = state.get() ?? 0; i < LAST; i++) {
      yield i;
      state.set(i + 1);
    }
  },
  async *'sets, waits, then yields'(state) {
    for (let i = state.get() ?? 0; i < LAST; i++) {
      state.set(i + 1);
      for (let turns = i % 5; turns > 0; turns--) await setImmediate();
      yield i;
    }
  },
  async *'yields, waits, then sets'(state) {
    for (let i = state.get() ?? 0; i < LAST; i++) {
      yield i;
      if (i % 2) await setImmediate();
      state.set(i + 1);
      if (i % 3) await setImmediate();
    }
  },
  async *'sets at the start, and after each yield'(state) {
    state.set(state.get() ?? 0);
    for (let i = state.get(); i < LAST; i++) {
      if (i % 2) await setImmediate();
      yield i;
      state.set(i + 1);
    }
  },
  *'sets the position of the record itself'(state) {
    for (let i = state.get() ?? 0; i < LAST; i++) {
      state.set(i);
      yield i;
    }
  },
  async *'changes an object, sets it, waits, then yields'(state) {
    const position = state.get() ?? { next: 0 };
    while (position.next < LAST) {
      position.next++;
      state.set(position);
      for (let turns = position.next % 4; turns > 0; turns--) await setImmediate();
      yield position.next - 1;
    }
  },
  async *'yields, changes an object, sets it, then waits'(state) {
    const position = state.get() ?? { next: 0 };
    while (position.next < LAST) {
      yield position.next;
      position.next++;
      state.set(position);
      for (let turns = position.next % 4; turns > 0; turns--) await setImmediate();
    }
  },
  async *'keeps a set of what it has seen beside its position'(state, ctx) {
    const seen = ctx.subtaskState('seen');
    seen.set(seen.get() ?? new Set());
    for (let i = state.get() ?? 0; i < LAST; i++) {
      for (let turns = i % 4; turns > 0; turns--) await setImmediate();
      if (seen.get().has(i)) continue;
      seen.get().add(i);
      state.set(i + 1);
      yield i;
    }
  },
};

for (const [name, produce] of Object.entries(IDIOMS)) {
  test(`a fromSource that ${name} resumes exactly`, deadline, async () => {
    const define = () => functionSource((ctx) => produce(ctx.subtaskState('offset'), ctx), {});
    for (let seed = 0; seed < 5; seed++) {
      const runs = await runToEnd(define, seededRandom(seed), () => ({ parallelism: 2 }));
      for (const index of range(2)) {
        const records = runs.flatMap(({ bySubtask }) => bySubtask[index]);
        assert.deepEqual(records, range(LAST), `seed ${seed}`);
      }
    }
  });
}

const UNFIT = {
  *'sets before each page'(state) {
    for (let page = state.get() ?? 0; ; page++) {
      state.set(page + 1);
      yield* range(4, page * 4);
    }
  },
  *'sets after each page'(state) {
    for (let page = state.get() ?? 0; ; page++) {
      yield* range(4, page * 4);
      state.set(page + 1);
    }
  },
  *'sets an equal object for each record of a page'(state) {
    for (let i = 0; ; i++) {
      state.set({ page: i >> 2 });
      yield i;
    }
  },
  *'changes its state in place, and never sets it'(state) {
    state.set(state.get() ?? { next: 0 });
    for (;;) yield state.get().next++;
  },
  *'sets after each yield, and counts its starts'(state, ctx) {
    ctx.subtaskState('starts').set((ctx.subtaskState('starts').get() ?? 0) + 1);
    for (let i = state.get() ?? 0; i < LAST; i++) {
      yield i;
      state.set(i + 1);
    }
  },
};

for (const [name, produce] of Object.entries(UNFIT)) {
  test(`a fromSource that ${name} is refused`, deadline, async () => {
    const define = () => functionSource((ctx) => produce(ctx.subtaskState('offset'), ctx), {});
    await assert.rejects(
      runToEnd(define, seededRandom(1), () => ({ pollsApart: 2 })),
      refusal(/Set the position before every yield/),
    );
  });
}

test('equal records at new positions are not taken for repeats', deadline, async () => {
  const define = () =>
    functionSource(function* ({ subtaskState }) {
      subtaskState('session').set('the same in every run');
      const [a, b] = [subtaskState('a'), subtaskState('b')];
      while ((b.get() ?? 0) < LAST) {
        const behind = (a.get() ?? 0) > (b.get() ?? 0) ? b : a;
        behind.set((behind.get() ?? 0) + 1);
        yield 'tick';
      }
    }, {});
  const runs = await runToEnd(define, seededRandom(1), () => ({ pollsApart: 2 }));
  assert.ok(runs.length > 2);
  assert.equal(all(runs).length, 2 * LAST);
});

for (const [offset, uncounted] of [
  [7, 1],
  [8, 0],
]) {
  test(`a position of format 1 that is ${uncounted} behind its records resumes`, async () => {
    const produce = IDIOMS['yields, then sets'];
    const source = functionSource((ctx) => produce(ctx.subtaskState('offset')), {});
    const saved = [{ finished: false, sets: 'after', uncounted }];
    const from = { saved, states: [[['offset', offset]]] };
    const run = await runSource(source, { random: seededRandom(1), from });
    assert.deepEqual(all([run]), range(LAST - 8, 8));
  });
}

test('a fromSource subtask that had finished is not run again', async () => {
  const calls = [];
  const source = functionSource(function* ({ subtaskIndex, subtaskState }) {
    calls.push(subtaskIndex);
    for (let n = 0; subtaskIndex === 1; n++) yield subtaskState('offset').set(n);
  }, {});
  const from = await once(source, { parallelism: 2, checkpoints: 5 });
  assert.deepEqual(calls.splice(0).sort(), [0, 1]);
  await once(source, { parallelism: 2, checkpoints: 5, from });
  assert.deepEqual(calls, [1]);
  await assert.rejects(once(source, { parallelism: 3, from }), refusal(/setParallelism\(2\)/));
});

test('a fromSource that keeps no position is refused', async () => {
  const source = functionSource(() => [1], {});
  await assert.rejects(once(source, { checkpoints: 9 }), refusal(/subtaskState/));
});
