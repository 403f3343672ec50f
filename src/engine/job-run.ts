import { fileURLToPath } from 'node:url';
import type { CallerInput } from '../connectors/caller-input.js';
import { showStatus, StreamWord } from '../connectors/standard-streams.js';
import { JobError } from '../core/errors.js';
import { SharedLock } from '../core/shared-lock.js';
import { inputFilesOf } from '../graph/input-files.js';
import type { Chain, Plan } from '../graph/plan.js';
import { type Topology, topologyOf } from '../graph/topology.js';
import { Board, Halt } from '../workers/board.js';
import { type Failure, revive } from '../workers/failure.js';
import type { JobSpec, Report, SubtaskControl, SubtaskSpec } from '../workers/protocol.js';
import { Checkpointer } from './checkpoints/checkpointer.js';
import { Coordinators } from './coordinators.js';
import { allocateExchanges, endsBySubtask, type Exchange, spareExchanges } from './exchanges.js';
import type { JobMetrics, JobResult } from './metrics.js';
import type { RunOptions } from './options.js';
import { RunWatch } from './run-watch.js';
import { localSubtask, type Threads, type ThreadSupply } from './threads.js';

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
  readonly threads: ThreadSupply;
}

interface Member {
  readonly id: number;
  readonly chain: Chain;
  readonly control: SubtaskControl;
}

/** Takes one job from its plan to its result, on the calling thread. */
export class JobRun implements JobHandle {
  readonly result: Promise<JobResult>;
  readonly #plan: Plan;
  readonly #job: JobSpec;
  readonly #options: RunSetup;
  readonly #board: Board;
  readonly #exchanges: Exchange[];
  readonly #coordinators: Coordinators;
  readonly #checkpointer: Checkpointer | undefined;
  readonly #watch: RunWatch;
  readonly #streams = { words: streamLock, owner: ++runCount };
  readonly #failures = new Map<number, JobError>();
  #threads: Threads | undefined;
  #cancelReason: unknown;

  constructor(plan: Plan, job: JobSpec, options: RunSetup) {
    this.#plan = plan;
    this.#job = job;
    this.#options = options;
    this.#board = Board.create(plan.subtaskCount);
    this.#exchanges = allocateExchanges(plan, options.channelBytes);
    this.#coordinators = new Coordinators(plan, this.#board);
    this.#checkpointer =
      options.checkpoint && new Checkpointer(plan, this.#board, options.checkpoint, job.params);
    this.#watch = new RunWatch({
      plan,
      options,
      board: this.#board,
      exchanges: this.#exchanges,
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
    (this.#checkpointer ?? this.#board).requestStop();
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
    if (this.#board.halt === Halt.None) spareExchanges(this.#exchanges);
    return this.#outcome();
  }

  #haltWith(reason: unknown): void {
    if (this.#board.requestHalt(Halt.Cancelled)) this.#cancelReason = reason;
  }

  async #cleanUp(): Promise<void> {
    for (const input of this.#options.inputs) input.release();
    await this.#threads?.release(this.#board.halt === Halt.None, lockFreer(this.#streams.owner));
    await this.#coordinators.abort();
    await this.#checkpointer?.close();
  }

  async #runSubtasks(shared: Map<number, unknown>): Promise<void> {
    if (this.#board.halt !== Halt.None) return;
    const members = await this.#enlist();
    const ends = endsBySubtask(this.#exchanges, this.#plan.subtaskCount);
    const seed = this.#options.seed ?? Math.floor(Math.random() * 2 ** 31);
    const common = { board: this.#board.buffer, seed, streams: this.#streams };
    const specOf = ({ id, chain }: Member): SubtaskSpec => {
      const own = [...shared].filter(([node]) => chain.nodes.some((at) => at.node.id === node));
      const checkpoints = this.#checkpointer?.specFor(chain, id - chain.firstSubtask);
      return { ...common, ...ends[id], id, shared: new Map(own), checkpoints };
    };

    // Loading gets the grace too: Node leaks the descriptor of a module that an ended thread was reading.
    await this.#all(members, (member) => member.control.load(this.#job, specOf(member)));
    if (this.#board.halt !== Halt.None) return;
    const running = this.#all(members, ({ control }) => control.run());
    const controls = members.map(({ control }) => control);
    const saving = this.#checkpointer?.run(controls, this.#coordinators).catch((error) => {
      this.#failures.set(members.length, error instanceof JobError ? error : new JobError(error));
      this.#board.requestHalt(Halt.Failed, members.length);
    });
    await running;
    this.#checkpointer?.wake();
    await saving;
  }

  async #enlist(): Promise<Member[]> {
    const places = this.#plan.chains.flatMap((chain) =>
      Array.from({ length: chain.parallelism }, (_, i) => ({ id: chain.firstSubtask + i, chain })),
    );
    const count = places.filter(({ chain }) => !chain.onCaller).length;
    if (count > 0) this.#threads = await this.#options.threads(count);
    return places.map(({ id, chain }) => {
      const report: Report = (failure, thrown) => this.#note(id, chain, failure, thrown);
      const control = chain.onCaller
        ? localSubtask(() => this.#plan, report)
        : this.#threads!.reserve(report);
      return { id, chain, control };
    });
  }

  /** Makes one call on every subtask. Once the job is halted, waits `GRACE_MS` at most. */
  #all(members: readonly Member[], call: (member: Member) => Promise<void>): Promise<void> {
    const calls = members.map(call);
    let watch: NodeJS.Timeout;
    const overdue = new Promise<void>((resolve) => {
      let deadline = Infinity;
      watch = setInterval(() => {
        const now = performance.now();
        if (this.#board.halt !== Halt.None) deadline = Math.min(deadline, now + GRACE_MS);
        if (now >= deadline) resolve();
      }, HALT_POLL_MS);
    });
    return Promise.race([Promise.all(calls).then(() => {}), overdue]).finally(() =>
      clearInterval(watch),
    );
  }

  #note(id: number, chain: Chain, failure: Failure, thrown: unknown): void {
    if (this.#failures.has(id)) return;
    const site = { operator: chain.name, subtask: id - chain.firstSubtask, ...failure.site };
    this.#failures.set(id, new JobError(thrown ?? revive(failure.error), site));
    this.#board.requestHalt(Halt.Failed, id);
  }

  #outcome(): JobResult {
    const { halt, culprit, stopping } = this.#board;
    if (halt === Halt.Cancelled) throw this.#cancelReason;
    if (halt === Halt.Failed)
      throw this.#failures.get(culprit) ?? new JobError(new Error(UNREPORTED));
    return {
      ...this.metrics(),
      stopped: stopping || halt === Halt.OutputClosed || this.#checkpointer?.suspended === true,
    };
  }
}

/** Frees the standard streams, should a thread have been ended while it wrote to them. */
function lockFreer(owner: number): () => void {
  return () => new SharedLock(streamLock).releaseIfHeldBy(owner);
}
