import assert from 'node:assert/strict';
import { test } from 'node:test';
import { range } from '../support/jobs.js';
import { checkSeed, makeRuns } from './check.js';
import { FEATURES } from './features/index.js';
import { makeGraph, STRATEGIES } from './graph.js';
import { SINKS } from './sinks.js';

// `npm run soak:model` tries many more.
const SEEDS = range(80, 1);

test('the seeds cover every feature, strategy, sink and interruption', () => {
  const used = new Set(
    SEEDS.flatMap((seed) => {
      const made = makeGraph(seed);
      return [
        ...made.graph.nodes.flatMap(({ feature, strategy }) => [feature, strategy]),
        ...made.graph.sinks.map(({ kind }) => kind),
        ...makeRuns(seed, made).map(({ ending }) => ending),
      ];
    }),
  );
  const all = [...Object.keys({ ...FEATURES, ...SINKS }), ...STRATEGIES, 'forward'];
  assert.deepEqual(
    [...all, 'stop', 'cancel', 'kill'].filter((name) => !used.has(name)),
    [],
  );
});

test('random graphs give what a sequential model does, however they are run', async (t) => {
  let resumes = 0;
  for (const seed of SEEDS) {
    await t.test(`seed ${seed}`, async () => void (resumes += await checkSeed(seed)));
  }
  assert.ok(resumes > SEEDS.length / 4, `Only ${resumes} runs resumed from a checkpoint.`);
});
