import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { serialize } from 'node:v8';
import { CallerInput, inputSource } from '#internal/connectors/caller-input.js';
import { collectionSource, functionSource } from '#internal/connectors/iterables.js';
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
  async *'sets after each page'(state) {
    for (let page = state.get() ?? 0; page < LAST / 4; page++) {
      yield* range(4, page * 4);
      state.set(page + 1);
    }
  },
  async *'changes its state in place'(state) {
    const position = state.get() ?? { next: 0 };
    state.set(position);
    while (position.next < LAST) {
      for (let turns = position.next % 4; turns > 0; turns--) await setImmediate();
      yield position.next++;
    }
  },
};

for (const [name, produce] of Object.entries(IDIOMS)) {
  test(`a fromSource that ${name} resumes exactly`, deadline, async () => {
    const define = () => functionSource((ctx) => produce(ctx.subtaskState('offset')), {});
    for (let seed = 0; seed < 5; seed++) {
      const runs = await runToEnd(define, seededRandom(seed), () => ({ parallelism: 2 }));
      for (const index of range(2)) {
        const records = runs.flatMap(({ bySubtask }) => bySubtask[index]);
        assert.deepEqual(records, range(LAST), `seed ${seed}`);
      }
    }
  });
}

test('a fromSource subtask that had finished is not run again', async () => {
  const calls = [];
  const source = functionSource(function* ({ subtaskIndex, subtaskState }) {
    calls.push(subtaskIndex);
    for (subtaskState('offset').set(0); subtaskIndex === 1;) yield 0;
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
