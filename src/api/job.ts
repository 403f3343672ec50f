import { basename, isAbsolute } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { CallerInput } from '../connectors/caller-input.js';
import { checkFunction } from '../core/checks.js';
import { PlanError, show } from '../core/errors.js';
import { isThenable } from '../core/promises.js';
import { type RegisteredJob, registry } from '../core/registry.js';
import { type JobHandle, JobRun } from '../engine/job-run.js';
import type { JobResult } from '../engine/metrics.js';
import { checkRunOptions, defaultParallelism, type RunOptions } from '../engine/options.js';
import { collector, type JobStream, RecordStream } from '../engine/record-stream.js';
import { ThreadPool } from '../engine/thread-pool.js';
import type { WorkerSupply } from '../engine/threads.js';
import { WarmThreads } from '../engine/warm-threads.js';
import { describePlan, type ExecutionPlan, outline } from '../graph/describe.js';
import { addEnding, type Ending } from '../graph/ending.js';
import { Graph } from '../graph/graph.js';
import { checkInputsMatch } from '../graph/inputs.js';
import { type Plan, planGraph } from '../graph/plan.js';
import { checkThreadCount } from '../graph/slots.js';
import { type Topology, topologyOf } from '../graph/topology.js';
import type { OperatorDefinition } from '../operators/operator.js';
import { mayBeGuarded, type Site, sitesOf } from '../workers/job-identity.js';
import { planner } from '../workers/load-job.js';
import { cloneParams, sendParams } from '../workers/params.js';
import type { JobSpec } from '../workers/protocol.js';
import { DataStream } from './data-stream.js';
import { Environment } from './environment.js';

/** Params may be left out if the build function needs none. */
type RunArguments<Params> = {} extends Params
  ? [params?: Params, options?: RunOptions]
  : undefined extends Params
    ? [params?: Params, options?: RunOptions]
    : [params: Params, options?: RunOptions];

/** The type of the records in the stream that a build function returns. */
type RecordOf<Returned> = Returned extends DataStream<infer T> ? T : never;

/** Marks jobs for the command line, which may be another copy of the library. */
export const JOB_BRAND: unique symbol = Symbol.for('millrace.job');

/** A pipeline that can be run any number of times. Made by `defineJob`. */
export class Job<Params = unknown, Out = unknown> {
  /** @internal */
  readonly [JOB_BRAND] = true;
  readonly #url: string;
  readonly #index: number;
  readonly #registered: RegisteredJob<Graph>;
  readonly #sites: readonly Site[] | undefined;
  readonly #warm = new WarmThreads();

  /** @internal */
  constructor(url: string, registered: RegisteredJob<Graph>) {
    const jobs = registry.jobs.get(url) ?? [];
    registry.jobs.set(url, jobs);
    this.#url = url;
    this.#index = jobs.push(registered) - 1;
    this.#registered = registered;
    this.#sites = mayBeGuarded(url) ? sitesOf(registered, url) : undefined;
  }

  /** Runs the job to its end. */
  async execute(...[params, options]: RunArguments<Params>): Promise<JobResult> {
    return this.launch(params, options, 'discard').result;
  }

  /** Starts the job, and returns a handle to watch, stop or cancel it. */
  start(...[params, options]: RunArguments<Params>): JobHandle {
    return this.launch(params, options, 'discard');
  }

  /** Runs the job, and gives the records of the stream that its build function returns. */
  async collect(...[params, options]: RunArguments<Params>): Promise<Out[]> {
    const records: Out[] = [];
    await this.launch(params, options, 'caller', (host) => collector(host, records)).result;
    return records;
  }

  /**
   * Starts the job, and gives the records of the stream that its build function returns as they come.
   * The job waits for a slow reader, and is cancelled by leaving the loop.
   */
  stream(...[params, options]: RunArguments<Params>): JobStream<Out> {
    return new RecordStream(
      (receive) => this.launch(params, options, 'caller', receive),
      options?.checkpoint !== undefined,
    );
  }

  /** The job's operators and edges in Flink's plan format. Starts nothing. */
  plan(...[params, options]: RunArguments<Params>): ExecutionPlan {
    return describePlan(this.#plan(params, options));
  }

  /** The job's chains and the edges between them, which `millrace/views` draws. Starts nothing. */
  topology(...[params, options]: RunArguments<Params>): Topology {
    return topologyOf(this.#plan(params, options));
  }

  /** @internal For the command line, where a job may be only a source whose records are printed. */
  preview(params: unknown, options: RunOptions): Plan {
    return this.#plan(params, options, 'stdout');
  }

  #plan(params: unknown, options: RunOptions = {}, ifOnlySources: Ending = 'discard'): Plan {
    checkRunOptions(options);
    const graph = this.#registered.build(cloneParams(sendParams(params)), inputsOf(options));
    const onlySources = graph.nodes.every(({ role }) => role === 'source');
    return planRun(graph, options, onlySources ? ifOnlySources : 'discard');
  }

  /** @internal */
  returnsStream(params: unknown, options: RunOptions): boolean {
    return (
      this.#registered.build(cloneParams(sendParams(params)), inputsOf(options)).result !==
      undefined
    );
  }

  /** @internal */
  launch(
    givenParams: unknown,
    options: RunOptions = {},
    ending: Ending,
    receive?: OperatorDefinition['create'],
  ): JobRun {
    refuseWhileLoading();
    checkRunOptions(options);
    const inputs = inputsOf(options);
    const sent = sendParams(givenParams);
    // A copy of its own, so that workers get the params as they were before any build changed them.
    const graph = this.#registered.build(cloneParams(sent), inputs);
    checkInputsMatch(graph);
    const plan = planRun(graph, options, ending, receive);
    const spec: JobSpec = {
      url: this.#url,
      index: this.#index,
      source: this.#registered.source,
      sites: this.#sites,
      ...sent,
      inputs: new Map([...inputs].map(([name, { isSync }]) => [name, { isSync }])),
      ending,
      parallelism: defaultParallelism(options),
      outline: outline(plan),
      argv: process.argv,
    };
    return new JobRun(plan, spec, {
      ...options,
      name: options.name ?? basename(fileURLToPath(this.#url)),
      inputs: [...inputs.values()],
      workers: this.#workers(options),
      planAgain: planner(this.#registered, spec),
    });
  }

  #workers({ keepAliveMs, maxHeapMb }: RunOptions): WorkerSupply {
    if (keepAliveMs) return this.#warm.supply(keepAliveMs, maxHeapMb);
    return (count) => ThreadPool.start(count, maxHeapMb);
  }
}

function inputsOf({ inputs = {} }: RunOptions): Map<string, CallerInput> {
  return new Map(
    Object.entries(inputs).map(([name, given]) => [name, new CallerInput(name, given)]),
  );
}

function planRun(
  graph: Graph,
  options: RunOptions,
  ending: Ending,
  receive?: OperatorDefinition['create'],
): Plan {
  addEnding(graph, ending, receive);
  const plan = planGraph(graph, defaultParallelism(options));
  checkThreadCount(plan);
  return plan;
}

/**
 * Defines a job. Call it at the top level of a module: every worker thread imports that module and
 * calls `build` with the same params.
 * @param url `import.meta.url`, or `__filename` in CommonJS
 * @example
 * export const squares = defineJob(import.meta.url, (env) => env.fromSequence(1, 9).map((n) => n * n));
 */
export function defineJob<Params = unknown, Returned = void>(
  url: string,
  build: (env: Environment, params: Params) => Returned,
): Job<Params, RecordOf<Returned>> {
  const moduleUrl = toModuleUrl('defineJob', url);
  checkFunction("defineJob's second argument", build);
  return new Job(moduleUrl, {
    source: build.toString(),
    origin: new Error(),
    build(params, inputs) {
      const graph = new Graph(inputs);
      const returned = build(new Environment(graph), params as Params);
      if (isThenable(returned)) {
        returned.then(undefined, () => {});
        throw new PlanError(
          'The build function returned a promise, but it must not be async. ' +
            "Load what it needs beforehand and pass it in params, or load it in a rich function's open().",
        );
      }
      if (returned instanceof DataStream) graph.result = returned.inputsIn(graph);
      return graph;
    },
  });
}

export function toModuleUrl(caller: string, url: unknown): string {
  if (typeof url === 'string' && url.startsWith('file:')) return url;
  if (typeof url === 'string' && isAbsolute(url)) return pathToFileURL(url).href;
  throw new PlanError(
    `${caller}'s first argument must be import.meta.url (or __filename in CommonJS), but is ${show(url)}.`,
  );
}

function refuseWhileLoading(): void {
  if (registry.onStartWhileLoading === undefined) return;
  const error = new PlanError(
    "A job was started while its module was being loaded. Every worker thread imports the job's module, " +
      'so guard the code that starts it:\n\n  if (isMain(import.meta.url)) await job.execute();\n',
  );
  registry.onStartWhileLoading(error);
  throw error;
}
