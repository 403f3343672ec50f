import { messageOf } from '../../core/errors.js';
import type { JobHandle } from '../../engine/job-run.js';
import type { EdgeMetrics, JobMetrics, SubtaskMetrics } from '../../engine/metrics.js';
import { History } from './history.js';
import type { ChainFigures, EdgeFigures, Sample, Snapshot, SubtaskFigures } from './snapshot.js';

/** The part of a handle that the page reads. It has no way to change the job. */
export type WatchedJob = Pick<JobHandle, 'result' | 'metrics' | 'topology'>;

/** The most of one core that sampling may take. A wide job's figures are slow to read. */
const SAMPLING_SHARE = 0.01;

const recordings = new WeakMap<WatchedJob, Recording>();

/** Follows one job to its end. A dashboard and a report of the same job share it. */
export class Recording {
  /** Resolves once the job has ended, however it did. */
  readonly ended: Promise<void>;
  readonly job: WatchedJob;
  readonly #history = new History();
  #outcome: Pick<Snapshot, 'state' | 'error'> = { state: 'running' };
  #timer: NodeJS.Timeout | undefined;

  static of(job: WatchedJob): Recording {
    if (!recordings.has(job)) recordings.set(job, new Recording(job));
    return recordings.get(job)!;
  }

  private constructor(job: WatchedJob) {
    if (typeof job?.metrics !== 'function') {
      throw new TypeError('Only a running job can be watched. Pass what job.start() returns.');
    }
    this.job = job;
    this.#history.add({ atMs: 0, totals: sampleOf(job.metrics()).totals.fill(0) });
    this.#sampleLater();
    this.ended = job.result.then(
      ({ stopped }) => this.#end({ state: stopped ? 'stopped' : 'finished' }),
      (error: unknown) => {
        // By name: the job may use another copy of the library.
        const failed = ['JobError', 'PlanError'].includes(Object(error).name);
        this.#end({ state: failed ? 'failed' : 'cancelled', error: messageOf(error) });
      },
    );
  }

  snapshot(): Snapshot {
    const metrics = this.job.metrics();
    const { name, durationMs, recordsRead, progress, counters, checkpoints } = metrics;
    const { chains, edges } = this.job.topology;
    return {
      ...this.#outcome,
      name,
      durationMs,
      recordsRead,
      progress,
      counters,
      checkpoints,
      chains: chainsOf(metrics),
      edges: metrics.edges.map((edge, at) =>
        edgeFigures(edge, chains[edges[at].to.chain].parallelism),
      ),
      history: this.#history.until(sampleOf(metrics)),
      diagnosis: metrics.diagnosis,
    };
  }

  #sampleLater(waitMs = this.#history.intervalMs, lastCostMs = 0): void {
    this.#timer = setTimeout(() => {
      const began = performance.now();
      this.#history.add(sampleOf(this.job.metrics()));
      const costMs = performance.now() - began;
      // The lesser of two, so that one pause of this thread leaves no gap in the chart.
      const affordableMs = Math.min(costMs, lastCostMs) / SAMPLING_SHARE;
      this.#sampleLater(Math.max(this.#history.intervalMs, affordableMs), costMs);
    }, waitMs).unref();
  }

  #end(outcome: Pick<Snapshot, 'state' | 'error'>): void {
    clearTimeout(this.#timer);
    this.#outcome = outcome;
  }
}

function sampleOf({ durationMs, recordsRead, subtasks }: JobMetrics): Sample {
  const byChain: number[] = [];
  for (const { chain, recordsIn } of subtasks) byChain[chain] = (byChain[chain] ?? 0) + recordsIn;
  return { atMs: Math.round(durationMs), totals: [recordsRead, ...byChain] };
}

function chainsOf({ subtasks }: JobMetrics): ChainFigures[] {
  const chains: ChainFigures[] = [];
  for (const subtask of subtasks) {
    chains[subtask.chain] ??= { name: subtask.name, subtasks: [] };
    chains[subtask.chain].subtasks.push(subtaskFigures(subtask));
  }
  return chains;
}

function subtaskFigures(subtask: SubtaskMetrics): SubtaskFigures {
  const { recordsIn, recordsOut, busyMs, idleMs, blockedMs, queuedMs, stateEntries, watermark } =
    subtask;
  const figures = { recordsIn, recordsOut, busyMs, idleMs, blockedMs, queuedMs, stateEntries };
  if (watermark === undefined || watermark === -Infinity) return figures;
  return { ...figures, watermark: watermark === Infinity ? 'end' : watermark };
}

function edgeFigures(
  { from, to, strategy, channels }: EdgeMetrics,
  receivers: number,
): EdgeFigures {
  const records: EdgeFigures['records'] = [];
  for (const channel of channels) {
    records[channel.from] ??= Array.from({ length: receivers }, () => null);
    records[channel.from][channel.to] = channel.records;
  }
  return { from, to, strategy, records };
}
