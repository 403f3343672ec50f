import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import '#internal/index.js';
import { Environment } from '#internal/api/environment.js';
import { findBottleneck } from '#internal/engine/diagnosis/bottleneck.js';
import { Graph } from '#internal/graph/graph.js';
import { planGraph } from '#internal/graph/plan.js';
import { diagnosed, lines } from '../fixtures/diagnosed.js';
import { deadline, startFor } from '../support/jobs.js';

/** A thread that stalls makes a true bottleneck of any job, so one that was busy for long may be named. */
async function findings(plant) {
  const { diagnosis, subtasks } = await diagnosed.execute({ plant }, { parallelism: 2 });
  const wasSlow = subtasks.some(({ busyMs }) => busyMs > 100);
  return wasSlow ? diagnosis.filter(({ kind }) => kind !== 'bottleneck') : diagnosis;
}

/** The first findings in an endless job that is well under way. A stall only puts them off. */
async function firstFindings(t, plant) {
  const run = startFor(t, diagnosed, { plant }, { parallelism: 2 });
  for (;;) {
    const { subtasks, diagnosis } = run.metrics();
    const slow = subtasks.filter(({ operators }) => operators.includes('slow'));
    if (slow.every(({ recordsIn }) => recordsIn >= 300) && diagnosis.length > 0) return diagnosis;
    await Promise.race([sleep(20, null, { signal: t.signal }), run.result]);
  }
}

const kinds = (diagnosis) => diagnosis.map(({ kind, operator }) => `${kind} ${operator}`);

test('a slow operator is picked out of its chain', deadline, async (t) => {
  assert.deepEqual(kinds(await firstFindings(t, 'slow')), ['bottleneck slow']);
});

test('an operator that waits for promises is told to run more at once', deadline, async (t) => {
  const diagnosis = await firstFindings(t, 'waiting');
  assert.deepEqual(kinds(diagnosis), ['bottleneck slow']);
  assert.match(diagnosis[0].advice, /concurrency/);
});

test('a hot key is named, with its share', deadline, async () => {
  const diagnosis = await findings('hot');
  assert.deepEqual(kinds(diagnosis), ['skew keyed']);
  const [{ key, share }, ...others] = diagnosis[0].keys;
  assert.equal(key, '<hot>');
  assert.ok(Math.abs(share - 0.4) < 0.15, `share ${share}`);
  assert.deepEqual(others, []);
});

test('too few keys are told apart from skew', deadline, async () => {
  const diagnosis = await findings('few');
  assert.deepEqual(kinds(diagnosis), ['few-keys keyed']);
  assert.deepEqual(diagnosis[0].keys.map(({ key }) => key).sort(), ['false', 'true']);
});

for (const plant of ['even', 'combined']) {
  test(`a healthy job is left alone (${plant})`, deadline, async () => {
    assert.deepEqual(await findings(plant), []);
  });
}

test('a busy step is no bottleneck if it is cheap, often idle, or soon done', () => {
  const graph = new Graph();
  new Environment(graph).generate(1, Number).addSink(() => {});
  const plan = planGraph(graph, 1);
  const profile = new Map([[plan.nodes[1].node.id, 100]]);
  const costly = {
    chain: 0,
    index: 0,
    recordsIn: 100,
    busyMs: 1000,
    idleMs: 0,
    blockedMs: 0,
    queuedMs: 0,
  };
  const kindWith = (figures) => findBottleneck(plan, [{ ...costly, ...figures }], profile)?.kind;
  assert.equal(kindWith({}), 'bottleneck');
  for (const figures of [{ recordsIn: 1e6 }, { idleMs: 1000 }, { busyMs: 150 }]) {
    assert.equal(kindWith(figures), undefined, JSON.stringify(figures));
  }
});

test('onProgress follows the input to its end', deadline, async () => {
  const reports = [];
  const onProgress = (report) => reports.push(report);
  await diagnosed.execute({ plant: 'waiting', count: 600 }, { parallelism: 1, onProgress });
  for (const { progress, recordsRead } of reports) assert.equal(progress, recordsRead / 600);
  assert.ok(reports.length > 1);
  assert.deepEqual([reports.at(-1).progress, reports.at(-1).remainingMs], [1, 0]);

  await lines.collect({ path: fileURLToPath(import.meta.url) }, { singleThread: true, onProgress });
  assert.equal(reports.at(-1).progress, 1);
});

test('a throw in onProgress ends the job with that error', deadline, async () => {
  const error = new Error('no more');
  const onProgress = () => {
    throw error;
  };
  await assert.rejects(
    diagnosed.execute({ plant: 'waiting' }, { parallelism: 1, onProgress }),
    error,
  );
});
