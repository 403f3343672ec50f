import { fileURLToPath } from 'node:url';
import type { CallerInput } from '../connectors/caller-input.js';
import { showStatus, StreamWord } from '../connectors/standard-streams.js';
import { clockMs } from '../core/clock.js';
import { JobError } from '../core/errors.js';
import { Attention } from '../core/flow.js';
import { SharedLock } from '../core/shared-lock.js';
import { inputFilesOf } from '../graph/input-files.js';
import { chainAt, type Plan } from '../graph/plan.js';
import { type Topology, topologyOf } from '../graph/topology.js';
import { Activity, Board, Gauge, Halt } from '../workers/board.js';
import { type Failure, revive } from '../workers/failure.js';
import type { JobSpec, Report, Snapshot, SubtaskSpec, ThreadControl } from '../workers/protocol.js';
import { Checkpointer } from './checkpoints/checkpointer.js';
import { Coordinators } from './coordinators.js';
import { allocateEdges, endsBySubtask, type EdgeRings, spareEdges } from './edge-rings.js';
import type { JobMetrics, JobResult } from './metrics.js';
import type { RunOptions } from './options.js';
import { RunWatch } from './run-watch.js';
import { callingThread, type Workers, type WorkerSupply } from './threads.js';

/** How long halted subtasks get to run `close` before their threads are ended. */
const GRACE_MS = 1000;
const HALT_POLL_MS = 50;
/** A thread marks the board before it posts its error, and may be ended in between. */
const UNREPORTED = 'A timer or promise that a function left behind failed as the job ended.';

// Shared by all jobs in the process, so that their lines do not mix either.
const streamLock = new Int32Array(new SharedArrayBuffer(StreamWord.Count * 4));
let runCount = 0;

/** A running job. */
export interface JobHandle {
  /** Settles once no thread of the job is left, but for those that `keepAliveMs` keeps. */
  readonly result: Promise<JobResult>;
  /** The chains and edges that are running. */
  readonly topology: Topology;
  /** The figures so far. */
  metrics(): JobMetrics;
  /** Ends the sources and lets the rest drain or, with checkpoints on, saves one to resume from. Returns `result`. */
  stop(): Promise<JobResult>;
  /** Abandons the job; `result` rejects with `reason`, or an `AbortError`. */
  cancel(reason?: unknown): void;
}

/** The caller's options, with what a run needs from outside. */
export interface RunSetup extends Omit<RunOptions, 'inputs'> {
  readonly name: string;
  readonly inputs: readonly CallerInput[];
  readonly workers: WorkerSupply;
  /** Builds the job once more, for a subtask that `singleThread` keeps on the calling thread. */
  readonly planAgain: () => Plan;
}

/** Takes one job from its plan to its result, on the calling thread. */
export class JobRun implements JobHandle {
  readonly result: Promise<JobResult>;
  readonly #plan: Plan;
  readonly #job: JobSpec;
  readonly #options: RunSetup;
  readonly #board: Board;
  readonly #edgeRings: EdgeRings[];
  readonly #coordinators: Coordinators;
  readonly #checkpointer: Checkpointer | undefined;
  readonly #watch: RunWatch;
  readonly #streams = { words: streamLock, owner: ++runCount };
  readonly #failures = new Map<number, JobError>();
  /** The subtasks of each worker thread, and last those of the calling thread. */
  readonly #placement: readonly number[][];
  #workers: Workers | undefined;
  #cancelReason: unknown;
  /** A subtask outlasted the grace. If it is on the calling thread, it may yet touch its rings. */
  #wasOverdue = false;

  constructor(plan: Plan, job: JobSpec, options: RunSetup) {
    this.#plan = plan;
    this.#job = job;
    this.#options = options;
    this.#placement = place(plan, options.singleThread === true);
    this.#board = Board.create(this.#placement);
    this.#edgeRings = allocateEdges(plan, options.channelBytes);
    this.#coordinators = new Coordinators(plan, this.#board);
    this.#checkpointer =
      options.checkpoint && new Checkpointer(plan, this.#board, options.checkpoint, job.params);
    this.#watch = new RunWatch({
      plan,
      options,
      board: this.#board,
      edgeRings: this.#edgeRings,
      coordinators: this.#coordinators,
      checkpointer: this.#checkpointer,
    });
    this.result = this.#run();
  }

  get topology(): Topology {
    return topologyOf(this.#plan);
  }

  metrics(): JobMetrics {
    return this.#watch.metrics();
  }

  stop(): Promise<JobResult> {
    this.#board.requestStop();
    this.#checkpointer?.wake();
    return this.result;
  }

  cancel(reason: unknown = new DOMException('The job was cancelled.', 'AbortError')): void {
    if (this.#coordinators.committing) return;
    this.#haltWith(reason);
    // The caller asked for this outcome, and need not look at it.
    this.result?.catch(() => {});
  }

  /** For the command line: a status line on the terminal, which the job's own output erases. */
  showStatus(text: string): void {
    showStatus(this.#streams, text);
  }

  /** For reports, which must replace none of them: the job's module and its input files. */
  async neededFiles(): Promise<string[]> {
    return [fileURLToPath(this.#job.url), ...(await inputFilesOf(this.#plan))];
  }

  get isCancelled(): boolean {
    return this.#cancelReason !== undefined;
  }

  throwIfCancelled(): void {
    if (this.isCancelled) throw this.#cancelReason;
  }

  async #run(): Promise<JobResult> {
    const { signal, inputs } = this.#options;
    const onAbort = (): void => this.cancel(signal!.reason);
    signal?.addEventListener('abort', onAbort);
    this.#watch.start((error) => this.#haltWith(error));
    try {
      for (const input of inputs) input.claim();
      signal?.throwIfAborted();
      await this.#runSubtasks(await this.#coordinators.start(await this.#checkpointer?.open()));
      if (!this.#checkpointer?.suspended) await this.#coordinators.commit();
      if (this.#coordinators.committing) await this.#checkpointer?.clear();
    } finally {
      await this.#cleanUp().finally(() => {
        signal?.removeEventListener('abort', onAbort);
        this.#watch.stop();
      });
    }
    if (!this.#wasOverdue) spareEdges(this.#edgeRings);
    return this.#outcome();
  }

  #haltWith(reason: unknown): void {
    if (this.#board.requestHalt(Halt.Cancelled)) this.#cancelReason = reason;
  }

  async #cleanUp(): Promise<void> {
    for (const input of this.#options.inputs) input.release();
    const { halt } = this.#board;
    const clean = halt === Halt.None || (halt === Halt.OutputClosed && !this.#wasOverdue);
    await this.#workers?.release(clean, lockFreer(this.#streams.owner));
    await this.#coordinators.abort();
    await this.#checkpointer?.close();
  }

  async #runSubtasks(shared: Map<number, unknown>): Promise<void> {
    if (this.#board.halt !== Halt.None) return;
    const threads = await this.#enlist();
    const ends = endsBySubtask(this.#edgeRings, this.#plan.subtaskCount);
    const seed = this.#options.seed ?? Math.floor(Math.random() * 2 ** 31);
    const common = { board: this.#board.buffer, seed, streams: this.#streams };
    const specOf = (id: number): SubtaskSpec => {
      const chain = chainAt(this.#plan, id);
      const own = [...shared].filter(([node]) => chain.nodes.some((at) => at.node.id === node));
      const checkpoints = this.#checkpointer?.specFor(chain, id - chain.firstSubtask);
      return { ...ends[id], id, shared: new Map(own), checkpoints };
    };

    // Loading gets the grace too: Node leaks the descriptor of a module that an ended thread was reading.
    await this.#all(
      threads.map(({ ids, control }) =>
        control.load(this.#job, { ...common, subtasks: ids.map(specOf) }),
      ),
    );
    if (this.#board.halt !== Halt.None) return;
    // Workers first, as the calling thread takes its first turns at once.
    const running = this.#all(threads.map(({ control }) => control.run()));
    const snapshotsOf = async (checkpoint: number): Promise<Snapshot[]> => {
      const parts = await Promise.all(threads.map(({ control }) => control.snapshots(checkpoint)));
      const all: Snapshot[] = [];
      threads.forEach(({ ids }, thread) => ids.forEach((id, at) => (all[id] = parts[thread][at])));
      return all;
    };
    const saving = this.#checkpointer?.run(snapshotsOf, this.#coordinators).catch((error) => {
      const { subtaskCount: nobody } = this.#plan;
      this.#failures.set(nobody, error instanceof JobError ? error : new JobError(error));
      this.#board.requestHalt(Halt.Failed, nobody);
    });
    await running;
    this.#checkpointer?.wake();
    await saving;
  }

  async #enlist(): Promise<{ ids: readonly number[]; control: ThreadControl }[]> {
    const { workers, planAgain } = this.#options;
    const count = this.#placement.length - 1;
    if (count > 0) this.#workers = await workers(count);
    const planFor = (id: number): Plan =>
      chainAt(this.#plan, id).onCaller ? this.#plan : planAgain();
    return this.#placement
      .filter((ids) => ids.length > 0)
      .map((ids, thread) => {
        if (thread === count) return { ids, control: callingThread(planFor, this.#note) };
        const onDeath = (failure: Failure): void => this.#noteDeath(ids, failure);
        return { ids, control: this.#workers!.reserve(ids[0], this.#note, onDeath) };
      });
  }

  /** Waits for a call on every thread. Once the job is halted, it waits `GRACE_MS` at most. */
  #all(calls: readonly Promise<void>[]): Promise<void> {
    let watch: NodeJS.Timeout;
    const overdue = new Promise<void>((resolve) => {
      let deadline = Infinity;
      watch = setInterval(() => {
        const now = clockMs();
        if (this.#board.halt !== Halt.None) deadline = Math.min(deadline, now + GRACE_MS);
        if (now < deadline) return;
        this.#wasOverdue = true;
        resolve();
      }, HALT_POLL_MS);
    });
    return Promise.race([Promise.all(calls).then(() => {}), overdue]).finally(() =>
      clearInterval(watch),
    );
  }

  /** Blames the operator that was running. Subtasks run inside earlier ones, so the last is innermost. */
  #noteDeath(ids: readonly number[], { error }: Failure): void {
    const board = this.#board;
    const isIn = (activity: Activity) => (id: number) =>
      board.gauges(id)[Gauge.Activity] === activity;
    const id =
      ids.findLast(isIn(Activity.Running)) ?? ids.findLast(isIn(Activity.Awaiting)) ?? ids[0];
    const running = board.attention(id)[Attention.Operator];
    const operator = this.#plan.nodes.find(({ node }) => node.id === running)?.name;
    this.#note(id, { error, site: { ...(operator && { operator }) } });
  }

  readonly #note: Report = (id, failure, thrown) => {
    if (this.#failures.has(id)) return;
    const chain = chainAt(this.#plan, id);
    const site = { operator: chain.name, subtask: id - chain.firstSubtask, ...failure.site };
    this.#failures.set(id, new JobError(thrown ?? revive(failure.error), site));
    this.#board.requestHalt(Halt.Failed, id);
  };

  #outcome(): JobResult {
    const { halt, culprit, stopping } = this.#board;
    if (halt === Halt.Cancelled) throw this.#cancelReason;
    if (halt === Halt.Failed)
      throw this.#failures.get(culprit) ?? new JobError(new Error(UNREPORTED));
    return {
      ...this.metrics(),
      stopped: (this.#checkpointer?.suspended ?? stopping) || halt === Halt.OutputClosed,
    };
  }
}

function place(plan: Plan, singleThread: boolean): number[][] {
  const { firstThreads, threadCount } = plan;
  const threads = Array.from({ length: singleThread ? 1 : threadCount + 1 }, (): number[] => []);
  plan.chains.forEach(({ firstSubtask, parallelism }, chain) => {
    const first = singleThread ? undefined : firstThreads[chain];
    for (let i = 0; i < parallelism; i++) {
      threads.at(first === undefined ? -1 : first + i)!.push(firstSubtask + i);
    }
  });
  return threads;
}

/** Frees the standard streams, should a thread have been ended while it wrote to them. */
function lockFreer(owner: number): () => void {
  return () => new SharedLock(streamLock).releaseIfHeldBy(owner);
}
