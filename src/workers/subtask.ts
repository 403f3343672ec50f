import { setMaxListeners } from 'node:events';
import { StandardStream } from '../connectors/standard-streams.js';
import { Attention, LAST_CHUNK, Signal, Time } from '../core/flow.js';
import { type Chain, type Plan, subtasksOf } from '../graph/plan.js';
import type { Step } from '../operators/operator.js';
import { Activity, Board, Gauge, Halt } from './board.js';
import { advanceTime, type HostedStep, RunningChain } from './chain.js';
import { CheckpointDuty } from './checkpoint-duty.js';
import { closeSteps } from './closing.js';
import { toFailure } from './failure.js';
import { explainExcess, type HeapWatch } from './heap-watch.js';
import { InputGate } from './input-gate.js';
import type { Report, SubtaskSpec } from './protocol.js';
import { Halted, Scheduler } from './scheduler.js';
import { vitalsWriter } from './vitals.js';

/** The loop aims to come round this often, by adjusting how many records it asks for. */
const TURN_MS = 0.5;
const LARGEST_BUDGET = 1 << 16;

/** Runs one parallel instance of a chain, from `open` to `close`. */
export class Subtask {
  readonly stdout: StandardStream;
  readonly checkpoints: CheckpointDuty;
  readonly #checkpointing: boolean;
  /** Set on a worker thread. */
  heap: HeapWatch | undefined;
  readonly #id: number;
  readonly #chain: Chain;
  readonly #board: Board;
  readonly #gauges: Float64Array;
  readonly #scheduler: Scheduler;
  readonly #running: RunningChain;
  readonly #gate: InputGate | undefined;
  readonly #resumable: readonly HostedStep[];
  readonly #throttles: readonly Step[];
  readonly #writeVitals: () => void;
  readonly #opened: HostedStep[] = [];
  readonly #report: Report;
  /** The subtasks that must read another input before this source may start. */
  #awaited: number[];
  /** In the last turn, something other than its output kept it from reading. */
  #keptWaiting = false;
  #failed = false;
  #budget = 1;
  #now = 0;

  /** `canBlock` is false on the caller's thread, whose event loop must keep turning. */
  constructor(plan: Plan, spec: SubtaskSpec, report: Report, canBlock: boolean) {
    const board = new Board(spec.board);
    const abort = new AbortController();
    setMaxListeners(0, abort.signal);
    this.#id = spec.id;
    this.#report = report;
    this.#chain = plan.chains.findLast((chain) => chain.firstSubtask <= spec.id)!;
    this.#board = board;
    this.#gauges = board.gauges(spec.id);
    this.#scheduler = new Scheduler(board, spec.id, canBlock, () => abort.abort());
    this.stdout = new StandardStream(1, spec.streams, () => board.requestHalt(Halt.OutputClosed));
    this.#running = new RunningChain(this.#chain.nodes[0], {
      plan,
      spec,
      subtaskIndex: spec.id - this.#chain.firstSubtask,
      board,
      scheduler: this.#scheduler,
      counters: board.counters(spec.id),
      signal: abort.signal,
      stdout: this.stdout,
      fail: this.fail,
    });
    const { input, steps } = this.#running;
    this.#gate = input instanceof InputGate ? input : undefined;
    this.#awaited = this.#chain.nodes[0].waitsFor.flatMap((reader) => subtasksOf(plan, reader));
    this.#throttles = steps.map(({ step }) => step).filter((step) => step.takesInput);
    this.checkpoints = new CheckpointDuty(plan, spec, this.#chain, board, this.#running);
    this.#checkpointing = spec.checkpoints !== undefined;
    this.#writeVitals = vitalsWriter(steps, this.#gauges);
    this.#resumable = steps.filter(({ step }) => step.resume).reverse();
    this.#scheduler.flush = () => this.#flush();
  }

  /** Halts the job. The first error stands, even if user code catches it on its way up. */
  readonly fail = (error: unknown, operator = this.#chain.nodes[0].name): unknown => {
    if (!this.#failed && !(error instanceof Halted)) {
      this.#failed = true;
      this.#board.requestHalt(Halt.Failed, this.#id);
      this.#report(
        toFailure(error, { operator, subtask: this.#id - this.#chain.firstSubtask }),
        error,
      );
    }
    return error;
  };

  async run(): Promise<void> {
    this.#scheduler.enter(Activity.Busy);
    try {
      this.checkpoints.restore();
      await this.#open();
      await this.#announceCheckpoint();
      await this.#consume();
      if (!this.#isSuspended) await this.#end();
      await this.#awaitLastCheckpoint();
    } catch (error) {
      this.fail(error);
    }
    await this.#close();
    for (const writer of this.#running.writers) writer.seal();
    this.#scheduler.dispose();
  }

  /** Downstream first, so that a step may emit as it opens. */
  async #open(): Promise<void> {
    for (const hosted of this.#running.steps.toReversed()) {
      this.#scheduler.throwIfHalted();
      this.#opened.unshift(hosted);
      await this.#await(hosted, 'open');
    }
  }

  async #consume(): Promise<void> {
    const scheduler = this.#scheduler;
    const gate = this.#gate;
    const { input, isClosed } = this.#running;
    const finished = (): boolean =>
      input.done ||
      isClosed() ||
      this.#isSuspended ||
      (!gate && this.#board.stopping && !input.midChunk);
    const hasInput = (): boolean => (gate?.hasInput() ?? this.#keptWaiting) && this.#mayRead();
    const hasDuty = (): boolean =>
      this.#checkpointing && (this.checkpoints.barrierIsDue || this.checkpoints.hasNews);
    const hasWork = (): boolean =>
      finished() || hasDuty() || (scheduler.held ? this.#gotRoom() : hasInput());
    while (!finished()) {
      if (hasDuty()) {
        await this.#checkpoint();
        continue;
      }
      const moved = this.#turn();
      if (scheduler.mustYield(this.#now)) await scheduler.yield();
      else if (scheduler.held) await this.#waitWhileHeld();
      else if (moved || finished()) continue;
      else if (gate && !this.#pending() && scheduler.waitBriefly(hasWork)) continue;
      else {
        await scheduler.sleep(this.#pending() ? Activity.Busy : Activity.Idle, hasWork);
        // What follows a pause may be far slower than what came before it.
        if (gate) this.#budget = 1;
      }
    }
  }

  /** Returns whether any record came in. */
  #turn(): boolean {
    const start = performance.now();
    const blockedBefore = this.#gauges[Activity.Blocked];
    this.#keptWaiting = !this.#mayRead();
    const count = this.#resume() && !this.#keptWaiting ? this.#poll() : 0;
    this.#now = performance.now();
    this.#gauges[Gauge.RecordsIn] += count;
    this.#gate?.spent(this.#now - start);
    const busyMs = this.#now - start - (this.#gauges[Activity.Blocked] - blockedBefore);
    if (count > 0 && busyMs > TURN_MS) this.#budget = Math.ceil((count * TURN_MS) / busyMs);
    else if (count === this.#budget) this.#budget = Math.min(count * 2, LARGEST_BUDGET);
    this.#scheduler.flushIfDue(this.#now);
    return count > 0;
  }

  #poll(): number {
    this.#signpost(this.#running.steps[0]);
    return this.#running.input.poll(this.#budget);
  }

  #signpost(hosted: HostedStep | undefined): void {
    if (hosted?.node) this.#scheduler.attention[Attention.Node] = hosted.node.node.id;
  }

  #mayRead(): boolean {
    if (this.#awaited.every((id) => this.#board.hasReleasedSources(id))) this.#awaited = [];
    return (
      this.#awaited.length === 0 &&
      !this.checkpoints.waitsForPeers &&
      this.#throttles.every((step) => step.takesInput!())
    );
  }

  /** Continues work that was put off. Returns whether the chain can take new records. */
  #resume(): boolean {
    const scheduler = this.#scheduler;
    scheduler.beginTurn();
    if (!this.#drainWriters()) scheduler.hold();
    for (let i = 0; i < this.#resumable.length && !scheduler.held; i++) {
      if (!this.#resumable[i].host.out.isClosed()) this.#call(this.#resumable[i], 'resume');
    }
    return !scheduler.held;
  }

  async #waitWhileHeld(): Promise<void> {
    const start = performance.now();
    const blocked = this.#running.writers.some((writer) => writer.isBackedUp);
    const closed = this.#running.isClosed();
    this.#signpost(this.#resumable.find(({ step }) => step.pending?.()));
    const isReady = (): boolean => this.#gotRoom() || closed !== this.#running.isClosed();
    await this.#scheduler.sleep(blocked ? Activity.Blocked : Activity.Busy, isReady);
    this.#gate?.spent(performance.now() - start);
  }

  #gotRoom(): boolean {
    return this.#running.writers.some((writer) => writer.isBackedUp) && this.#drainWriters();
  }

  #drainWriters(): boolean {
    let drained = true;
    for (const writer of this.#running.writers) drained = writer.drainQueues() && drained;
    return drained;
  }

  #pending(): boolean {
    return this.#resumable.some(({ step, host }) => step.pending?.() && !host.out.isClosed());
  }

  /** Waits until no step has work put off or in flight. */
  async #drain(): Promise<void> {
    while (!this.#resume() || this.#pending()) {
      const now = performance.now();
      this.#scheduler.flushIfDue(now);
      if (this.#scheduler.mustYield(now)) await this.#scheduler.yield();
      else await this.#waitWhileHeld();
    }
  }

  /** The job stops at the checkpoint that this subtask has just taken. */
  get #isSuspended(): boolean {
    return this.checkpoints.taken > 0 && this.checkpoints.taken === this.#board.lastCheckpoint;
  }

  async #checkpoint(): Promise<void> {
    await this.#drain();
    await this.#announceCheckpoint();
    if (!this.checkpoints.barrierIsDue) return;
    await this.#prepareBarrier();
    this.checkpoints.passBarrier();
    await this.#scheduler.yield();
  }

  /** Resumes no step, so nothing new is emitted between a step's preparing and the barrier. */
  async #prepareBarrier(): Promise<void> {
    for (const hosted of this.#running.steps)
      await this.#await(hosted, 'beforeBarrier', this.checkpoints.taken + 1);
    this.#flush();
  }

  async #announceCheckpoint(id = this.#board.completedCheckpoint): Promise<void> {
    if (id <= this.checkpoints.announced) return;
    this.checkpoints.announced = id;
    for (const hosted of this.#running.steps) await this.#await(hosted, 'afterCheckpoint', id);
  }

  /** Stays until its last state is on disk, if a step must hear of that or a barrier is still queued. */
  async #awaitLastCheckpoint(): Promise<void> {
    const id = this.checkpoints.taken + (this.#isSuspended ? 0 : 1);
    if (!this.#checkpointing) return this.#announceCheckpoint(id);
    if (!this.checkpoints.announces && !this.#isSuspended) return;
    const isOver = (): boolean => this.#board.completedCheckpoint >= id;
    while (!isOver()) {
      this.#scheduler.beginTurn();
      this.#drainWriters();
      await this.#scheduler.sleep(Activity.Idle, () => isOver() || this.#gotRoom());
    }
    await this.#announceCheckpoint(id);
  }

  async #end(): Promise<void> {
    this.#gate?.close();
    if (this.#board.stopping && !this.#running.input.done) this.#gauges[Gauge.Stopped] = 1;
    await this.#drain();
    for (const writer of this.#running.writers) writer.signal(Signal.ChunkStart, LAST_CHUNK);
    for (const hosted of this.#running.steps) {
      await this.#drain();
      if (hosted.host.out.isClosed()) continue;
      if (this.checkpoints.endedBefore(hosted) && this.#gauges[Gauge.RecordsIn] === 0) continue;
      advanceTime(hosted, Infinity);
      this.#scheduler.time[Time.Timestamp] = NaN;
      await this.#await(hosted, 'end');
    }
    await this.#drain();
    await this.#prepareBarrier();
    if (this.#checkpointing) this.checkpoints.finish();
    for (const writer of this.#running.writers) writer.end();
    await this.#drain();
    this.#flush();
  }

  async #close(): Promise<void> {
    this.#gate?.close();
    await closeSteps(this.#opened, () => this.#board.halt !== Halt.None);
    try {
      this.stdout.flush();
    } catch (error) {
      this.fail(error);
    }
    // A rejection that nobody handled is reported only once the event loop turns.
    await this.#scheduler.yield();
  }

  checkHeap(): void {
    const excess = this.#failed ? undefined : this.heap?.check();
    if (excess === undefined) return;
    const hosts = this.#running.steps.map(({ host }) => host);
    this.fail(...explainExcess(excess, hosts));
  }

  #flush(): void {
    this.checkHeap();
    this.#writeVitals();
    const { steps, writers } = this.#running;
    for (let i = 0; i < steps.length; i++) if (steps[i].step.flush) this.#call(steps[i], 'flush');
    for (let i = 0; i < writers.length; i++) writers[i].flush();
    this.stdout.flush();
  }

  #call({ step, host }: HostedStep, method: keyof Step, id = 0): unknown {
    try {
      return step[method]?.(id);
    } catch (error) {
      throw host.fail(error);
    }
  }

  async #await(hosted: HostedStep, method: keyof Step, id?: number): Promise<void> {
    this.#signpost(hosted);
    const work = this.#call(hosted, method, id);
    if (work === undefined) return;
    try {
      await this.#scheduler.settle(work);
    } catch (error) {
      throw hosted.host.fail(error);
    }
  }
}
