import { clockMs } from '../core/clock.js';
import type { Plan } from '../graph/plan.js';
import { type Board, Halt } from '../workers/board.js';
import type { Checkpointer } from './checkpoints/checkpointer.js';
import type { Coordinators } from './coordinators.js';
import { findBottleneck } from './diagnosis/bottleneck.js';
import { findSkew } from './diagnosis/skew.js';
import type { EdgeRings } from './edge-rings.js';
import { type JobMetrics, readMetrics } from './metrics.js';
import type { RunOptions } from './options.js';
import { reportProgress } from './progress.js';
import { type Profile, startTicker } from './ticker.js';

interface WatchedRun {
  readonly plan: Plan;
  readonly options: Pick<RunOptions, 'singleThread' | 'onProgress'> & { readonly name: string };
  readonly board: Board;
  readonly edgeRings: EdgeRings[];
  readonly coordinators: Coordinators;
  readonly checkpointer: Checkpointer | undefined;
}

/** Measures one run, and reports its progress. */
export class RunWatch {
  readonly #run: WatchedRun;
  readonly #profile: Profile = new Map();
  readonly #startedAt = clockMs();
  #lastMetrics: JobMetrics | undefined;
  #stopTicker: (() => void) | undefined;
  #stopReports: (() => void) | undefined;

  constructor(run: WatchedRun) {
    this.#run = run;
  }

  /** `onError` gets what `onProgress` throws, unless that is the last report of a sound run. */
  start(onError: (error: unknown) => void): void {
    const {
      board,
      options: { onProgress },
    } = this.#run;
    this.#stopTicker = startTicker(board, this.#profile);
    if (!onProgress) return;
    this.#stopReports = reportProgress(
      () => this.metrics(),
      (progress) => {
        try {
          onProgress(progress);
        } catch (error) {
          if (this.#lastMetrics && board.halt === Halt.None) throw error;
          onError(error);
        }
      },
    );
  }

  /** Fixes the figures, as the rings that they are read from may now serve another run. */
  stop(): void {
    this.#stopTicker?.();
    this.#lastMetrics = this.metrics();
    this.#stopReports?.();
  }

  metrics(): JobMetrics {
    if (this.#lastMetrics) return structuredClone(this.#lastMetrics);
    const { plan, options, board, edgeRings, coordinators, checkpointer } = this.#run;
    const durationMs = clockMs() - this.#startedAt;
    const figures = readMetrics(plan, board, edgeRings, checkpointer?.counters);
    const checkpoints = checkpointer && { checkpoints: { ...checkpointer.metrics } };
    const diagnosis = [
      // On one thread, a subtask's time includes that of the others.
      options.singleThread ? undefined : findBottleneck(plan, figures.subtasks, this.#profile),
      ...edgeRings.map((rings, index) => findSkew(rings, figures.edges[index])),
    ].filter((finding) => finding !== undefined);
    return {
      name: options.name,
      durationMs,
      ...coordinators.reading(),
      diagnosis,
      ...figures,
      ...checkpoints,
    };
  }
}
