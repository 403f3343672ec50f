import { recordsSent } from '../channels/ring-layout.js';
import { CLOCK_ORIGIN, clockMs } from '../core/clock.js';
import type { Plan } from '../graph/plan.js';
import { Activity, type Board, Gauge } from '../workers/board.js';
import type { Finding } from './diagnosis/finding.js';
import type { EdgeRings } from './edge-rings.js';

export interface SubtaskMetrics {
  /** The chain, as Flink names it: `a -> (b, c)`. */
  name: string;
  /** Counts the job's chains from 0. */
  chain: number;
  operators: string[];
  index: number;
  parallelism: number;
  /** Read from channels or, for a source, made. */
  recordsIn: number;
  /** Sent down channels. A broadcast record counts once for each. */
  recordsOut: number;
  /** In user code, or waiting for its promises. */
  busyMs: number;
  /** Waiting for input. */
  idleMs: number;
  /** Waiting for room downstream. */
  blockedMs: number;
  /** Waiting for its turn on a thread that it shares. */
  queuedMs: number;
  /** How far event time has come here, or came before the input ended. */
  watermark: number | undefined;
  /** Keys, windows, timers and the like, roughly. */
  stateEntries: number;
}

/** An edge between two chains. */
export interface EdgeMetrics {
  from: string;
  to: string;
  strategy: string;
  /** `from` and `to` are subtask indexes. */
  channels: { from: number; to: number; records: number }[];
}

export interface CheckpointMetrics {
  /** By this run. */
  completed: number;
  lastId: number;
  lastDurationMs: number;
  lastBytes: number;
  /** The id of the checkpoint that this run began from. */
  resumedFrom?: number;
}

export interface JobMetrics {
  name: string;
  durationMs: number;
  /** By all sources, in this run. */
  recordsRead: number;
  /** How much of the input has been read, from 0 to 1, if its size is known. */
  progress: number | undefined;
  /** What holds the job back. Empty if it is healthy. */
  diagnosis: Finding[];
  /** Sums over all subtasks. */
  counters: Record<string, number>;
  subtasks: SubtaskMetrics[];
  edges: EdgeMetrics[];
  /** If they are on. */
  checkpoints?: CheckpointMetrics;
}

export interface JobResult extends JobMetrics {
  /** The job was ended by `stop()`, or by a closed standard output, before its input was. */
  stopped: boolean;
}

/** Reads a job's figures from shared memory, without disturbing it. */
export function readMetrics(
  plan: Plan,
  board: Board,
  edgeRings: readonly EdgeRings[],
  earlierCounters?: ReadonlyMap<string, number>,
): Pick<JobMetrics, 'counters' | 'subtasks' | 'edges'> {
  const now = CLOCK_ORIGIN + clockMs();
  const counters = new Map(earlierCounters);
  const subtasks = plan.chains.flatMap(({ name, nodes, parallelism, firstSubtask }, chain) =>
    Array.from({ length: parallelism }, (_, index): SubtaskMetrics => {
      for (const [counter, value] of board.counters(firstSubtask + index).entries()) {
        counters.set(counter, (counters.get(counter) ?? 0) + value);
      }
      const gauges = board.gauges(firstSubtask + index).slice();
      gauges[gauges[Gauge.Activity]] += Math.max(0, now - gauges[Gauge.Since]);
      return {
        name,
        chain,
        operators: nodes.map((node) => node.name),
        index,
        parallelism,
        recordsIn: gauges[Gauge.RecordsIn],
        recordsOut: 0,
        busyMs: gauges[Activity.Running] + gauges[Activity.Awaiting],
        idleMs: gauges[Activity.Idle],
        blockedMs: gauges[Activity.Blocked],
        queuedMs: gauges[Activity.Queued],
        watermark: gauges[Gauge.HasWatermark] === 1 ? gauges[Gauge.Watermark] : undefined,
        stateEntries: gauges[Gauge.StateEntries],
      };
    }),
  );

  const edges = edgeRings.map(({ planned: edge, buffer, rings, firstWriter, firstReader }) => {
    const channels = rings.flatMap((ring) => {
      const records = recordsSent(buffer, ring);
      subtasks[ring.writer].recordsOut += records * ring.readers.length;
      const from = ring.writer - firstWriter;
      return ring.readers.map((reader) => ({ from, to: reader - firstReader, records }));
    });
    return { from: edge.from.name, to: edge.to.name, strategy: edge.strategy.name, channels };
  });
  return { counters: Object.fromEntries(counters), subtasks, edges };
}
