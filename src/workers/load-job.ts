import { existsSync } from 'node:fs';
import { PlanError } from '../core/errors.js';
import { type RegisteredJob, registry } from '../core/registry.js';
import { outline } from '../graph/describe.js';
import { addEnding } from '../graph/ending.js';
import type { Graph } from '../graph/graph.js';
import { type Plan, planGraph } from '../graph/plan.js';
import { isAnotherJob } from './job-identity.js';
import { loadModule } from './load-module.js';
import { cloneParams, receiveParams } from './params.js';
import type { JobSpec } from './protocol.js';

/** Imports the job's module, and gives a function that builds the caller's plan, `count` times. */
export async function loadPlanner(spec: JobSpec, count: number): Promise<() => Plan> {
  if (!existsSync(new URL(spec.url))) {
    throw new PlanError(
      `Worker threads import the job's module, but there is no file at ${spec.url}. If the program is bundled, ` +
        "keep the job's module a file of its own (see docs/library.md), or run with { singleThread: true }.",
    );
  }
  await loadModule(spec.url);
  const job = registry.jobs.get(spec.url)?.[spec.index] as RegisteredJob<Graph> | undefined;
  if (job === undefined || isAnotherJob(job, spec)) {
    throw new PlanError(
      `Importing ${spec.url} did not define this job, so a worker cannot find it. Call ` +
        'defineJob(import.meta.url, ...) at the top level of a module: not in a function, a test or an isMain block. ' +
        'A job defined anywhere else runs only with { singleThread: true }.',
    );
  }
  return planner(job, spec, count);
}

/** Each plan is built from params of its own. The last of `count` takes those in `spec`. */
export function planner(
  { build }: RegisteredJob<Graph>,
  spec: JobSpec,
  count = Infinity,
): () => Plan {
  return () =>
    buildPlan(build((--count > 0 ? cloneParams : receiveParams)(spec), spec.inputs), spec);
}

/** Plans a graph that a subtask built for itself, and checks it against the caller's. */
function buildPlan(graph: Graph, spec: JobSpec): Plan {
  addEnding(graph, spec.ending);
  const plan = planGraph(graph, spec.parallelism);
  const lines = outline(plan);
  const at = spec.outline.findIndex((line, index) => line !== lines[index]);
  if (at >= 0) {
    throw new PlanError(
      `The job's graph differs between threads: the caller has "${spec.outline[at]}" where a subtask has "${lines[at]}". ` +
        'Every subtask runs the build function, so the graph may depend only on params, not on time, chance or the thread.',
    );
  }
  return plan;
}
