// Times the user's own job, from start to end, at several parallelisms.
import { availableParallelism } from 'node:os';
import { sum } from '../core/numbers.js';
import type { Job } from '../api/job.js';
import { checkInteger, checkOptions } from '../core/checks.js';
import type { JobResult, SubtaskMetrics } from '../engine/metrics.js';
import type { RunOptions } from '../engine/options.js';
import { checkList } from './checks.js';
import { digestOf } from './digest.js';
import { describeMachine } from './machine.js';
import { imbalanceOf, sample } from './sampling.js';

export interface JobBenchOptions {
  /** By default 1, 2, 4, ... up to the number of cores. */
  parallelisms?: readonly number[];
  /** Runs at each; 3 by default. */
  runs?: number;
  /** For every run. `inputs` must be readable more than once, as arrays are. */
  runOptions?: Omit<RunOptions, 'parallelism' | 'signal'>;
  signal?: AbortSignal;
  /** Called after each parallelism. */
  onResult?(result: ParallelismResult, done: number, cases: number): void;
}

export interface ParallelismResult {
  kind: 'job';
  parallelism: number;
  /** The median run, with the start of its threads. */
  durationMs: number;
  /** The slowest run's time less the fastest's, as a share of the median. */
  spread: number;
  /** Over the first parallelism. */
  speedUp: number;
  /** Read by the sources. */
  records: number;
  recordsPerSecond: number;
  /** The busiest subtask's records over the mean, in the least even chain. */
  imbalance: number;
  /** Every run gave what the first run of all gave. */
  sameResult: boolean;
}

export interface JobReport {
  kind: 'job';
  machine: string;
  job: string;
  settings: { runs: number };
  results: ParallelismResult[];
}

export async function benchJob<Params>(
  job: Job<Params, unknown>,
  params?: Params,
  options: JobBenchOptions = {},
): Promise<JobReport> {
  checkOptions('benchJob', options, ['parallelisms', 'runs', 'runOptions', 'signal', 'onResult']);
  const { parallelisms = upToCores(), runs = 3, runOptions, signal, onResult } = options;
  checkInteger('The number of runs', runs, 1);
  for (const n of checkList('parallelisms', parallelisms)) checkInteger('A parallelism', n, 1);

  const results: ParallelismResult[] = [];
  let reference: string | undefined;
  let last!: JobResult;
  for (const parallelism of parallelisms) {
    let sameResult = true;
    const { median: durationMs, spread } = await sample(runs, async () => {
      const { result, outcome } = await runOnce(job, params, {
        ...runOptions,
        parallelism,
        signal,
      });
      if (outcome !== (reference ??= outcome)) sameResult = false;
      last = result;
      return result.durationMs;
    });
    const records = recordsRead(last);
    results.push({
      kind: 'job',
      parallelism,
      durationMs,
      spread,
      speedUp: (results[0]?.durationMs ?? durationMs) / durationMs,
      records,
      recordsPerSecond: (records / durationMs) * 1000,
      imbalance: Math.max(...chainsOf(last).map((chain) => imbalanceOf(chain.map(recordsIn)))),
      sameResult,
    });
    onResult?.(results.at(-1)!, results.length, parallelisms.length);
  }
  return { kind: 'job', machine: describeMachine(), job: last.name, settings: { runs }, results };
}

function upToCores(): number[] {
  const most = Math.min(128, Math.max(2, availableParallelism()));
  const counts = [];
  for (let n = 1; n < most; n *= 2) counts.push(n);
  return [...counts, most];
}

/** Two runs with equal outcomes had the same counters, and returned (or else read) the same records. */
async function runOnce<Params>(
  job: Job<Params, unknown>,
  params: unknown,
  options: RunOptions,
): Promise<{ result: JobResult; outcome: string }> {
  let count = 0;
  let checksum = 0;
  const push = (record: unknown): void => {
    count++;
    checksum = (checksum + digestOf(record)) | 0;
  };
  const returnsStream = job.returnsStream(params, options);
  const run = returnsStream
    ? job.launch(params, options, 'caller', () => ({ push }))
    : job.launch(params, options, 'discard');
  const result = await run.result;
  if (!returnsStream) count = recordsRead(result);
  return { result, outcome: `${count} ${checksum} ${digestOf(result.counters)}` };
}

const recordsIn = (subtask: SubtaskMetrics): number => subtask.recordsIn;

function chainsOf({ subtasks }: JobResult): SubtaskMetrics[][] {
  return subtasks.flatMap(({ index, parallelism }, at) =>
    index === 0 ? [subtasks.slice(at, at + parallelism)] : [],
  );
}

function recordsRead({ subtasks, edges }: JobResult): number {
  const fed = new Set(edges.map((edge) => edge.to));
  return sum(subtasks.filter(({ operators }) => !fed.has(operators[0])).map(recordsIn));
}
