import assert from 'node:assert/strict';
import { availableParallelism } from 'node:os';
import { test } from 'node:test';
import { defineJob } from 'millrace';
import { flinkJob, flinkJobs } from '../fixtures/plans.js';
import { assertSameRecords, deadline, startFor } from '../support/jobs.js';
import { recording } from '../support/paths.js';

/** Ids are ours, so each is replaced by the node that it names. */
function withoutIds({ nodes }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  assert.equal(byId.size, nodes.length);
  const expand = ({ id: _id, predecessors, ...node }) => ({
    ...node,
    predecessors: predecessors?.map(({ id, ...edge }) => ({ ...edge, from: expand(byId.get(id)) })),
  });
  return nodes.map(expand);
}

const recorded = new Map(recording('plans').jobs.map((job) => [job.name, job]));

for (const name of Object.keys(flinkJobs)) {
  test(`the plan and chains of ${name} are Flink's`, deadline, (t) => {
    const { envParallelism, executionPlan, vertices } = recorded.get(name);
    const params = { name, envParallelism };
    assertSameRecords(withoutIds(flinkJob.plan(params)), withoutIds(executionPlan));

    const run = startFor(t, flinkJob, params);
    const { subtasks } = run.metrics();
    run.cancel();
    assertSameRecords(
      subtasks.filter(({ index }) => index === 0).map((chain) => [chain.name, chain.parallelism]),
      vertices.map((vertex) => [vertex.name, vertex.parallelism]),
    );
  });
}

const same = (value) => value;

function widths(build, options) {
  const { nodes } = defineJob(import.meta.url, build).plan({}, options);
  return nodes.toSorted((a, b) => a.id - b.id).map((node) => node.parallelism);
}

test('parallelism comes from the operator, then env, then options, then the cores', () => {
  const build = (env) => env.fromSequence(1, 10).map(same).setParallelism(5);
  assert.deepEqual(widths(build), [availableParallelism(), 5]);
  assert.deepEqual(widths(build, { parallelism: 3 }), [3, 5]);
  assert.deepEqual(
    widths((env) => build(env.setParallelism(4)), { parallelism: 3 }),
    [4, 5],
  );
});

test('after global, operators run at parallelism 1 until the next named strategy', () => {
  const build = (env) =>
    env.fromSequence(1, 10).global().map(same).map(same).rebalance().map(same).map(same);
  assert.deepEqual(widths(build, { parallelism: 4 }), [4, 1, 1, 4, 4]);
});

test('assignTimestamps follows an operator that was widened after global', () => {
  const build = (env) =>
    env.fromSequence(1, 10).global().map(same).setParallelism(3).assignTimestamps(same).map(same);
  assert.deepEqual(widths(build, { parallelism: 4 }), [4, 3, 3, 1]);
});

test('single sources have one subtask, and parallel sources have all', () => {
  const widthOf = (source) => widths((env) => source(env).map(same), { parallelism: 4 })[0];
  const sources = [
    (env) => env.fromElements(1),
    (env) => env.fromCollection([1]),
    (env) => env.fromSource(() => [1]),
    (env) => env.fromSequence(1, 10),
    (env) => env.generate(10, same),
  ];
  assert.deepEqual(sources.map(widthOf), [1, 1, 1, 4, 4]);
});
