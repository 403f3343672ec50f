import { setMaxListeners } from 'node:events';
import { StandardStream } from '../connectors/standard-streams.js';
import { LAST_CHUNK, Signal, Time } from '../core/flow.js';
import { restartNumbering } from '../core/specialise.js';
import { type Chain, type Plan, subtasksOf } from '../graph/plan.js';
import type { Step } from '../operators/operator.js';
import { Activity, Board, Gauge, Halt } from './board.js';
import { RunningChain } from './chain.js';
import { CheckpointDuty } from './checkpoint-duty.js';
import { closeSteps } from './closing.js';
import { toFailure } from './failure.js';
import { explainExcess, type HeapWatch } from './heap-watch.js';
import { advanceTime, type HostedStep, settleStep } from './hosted-step.js';
import { Loop } from './loop.js';
import type { Report, SubtaskSpec } from './protocol.js';
import { Halted, Scheduler } from './scheduler.js';
import { vitalsWriter } from './vitals.js';

/** Takes one parallel instance of a chain through its life: `open`, the loop, checkpoints, `end`, `close`. */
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
  readonly #loop: Loop;
  readonly #opened: HostedStep[] = [];
  readonly #report: Report;
  #failed = false;

  /** `canBlock` is false on the caller's thread, whose event loop must keep turning. */
  constructor(plan: Plan, spec: SubtaskSpec, report: Report, canBlock: boolean) {
    restartNumbering();
    const board = new Board(spec.board);
    const abort = new AbortController();
    setMaxListeners(0, abort.signal);
    spec.checkpoints?.keyGroups.forEach((count, at) => (plan.nodes[at].maxParallelism = count));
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
    this.checkpoints = new CheckpointDuty(plan, spec, this.#chain, board, this.#running);
    this.#checkpointing = spec.checkpoints !== undefined;
    const awaited = this.#chain.nodes[0].waitsFor.flatMap((reader) => subtasksOf(plan, reader));
    const writeVitals = vitalsWriter(this.#running.steps, this.#gauges);
    this.#loop = new Loop(this.#running, this.#scheduler, this.#gauges, {
      isOver: () => this.#isOver(),
      mayRead: () =>
        !this.checkpoints.waitsForPeers && awaited.every((id) => board.hasReleasedSources(id)),
      hasDuty: () =>
        this.#checkpointing && (this.checkpoints.barrierIsDue || this.checkpoints.hasNews),
      doDuty: () => this.#checkpoint(),
    });
    this.#scheduler.flush = () => {
      this.checkHeap();
      writeVitals();
      this.#running.flush();
      this.stdout.flush();
    };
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
      await this.#loop.run();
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
      await this.#settle(hosted, 'open');
    }
  }

  #isOver(): boolean {
    const { input, gate, isClosed } = this.#running;
    return (
      input.done ||
      isClosed() ||
      this.#isSuspended ||
      (!gate && this.#board.stopping && !input.owesRecords)
    );
  }

  /** The job stops at the checkpoint that this subtask has just taken. */
  get #isSuspended(): boolean {
    return this.checkpoints.taken > 0 && this.checkpoints.taken === this.#board.lastCheckpoint;
  }

  async #checkpoint(): Promise<void> {
    await this.#loop.drain();
    await this.#announceCheckpoint();
    if (!this.checkpoints.barrierIsDue) return;
    await this.#running.input.awaitQuiet?.();
    await this.#loop.drain();
    if (!this.checkpoints.barrierIsDue) return;
    await this.#prepareBarrier();
    this.checkpoints.passBarrier();
    await this.#scheduler.yield();
  }

  /** Resumes no step, so nothing new is emitted between a step's preparing and the barrier. */
  async #prepareBarrier(): Promise<void> {
    for (const hosted of this.#running.steps)
      await this.#settle(hosted, 'beforeBarrier', this.checkpoints.taken + 1);
    this.#scheduler.flush();
  }

  async #announceCheckpoint(id = this.#board.completedCheckpoint): Promise<void> {
    if (id <= this.checkpoints.announced) return;
    this.checkpoints.announced = id;
    for (const hosted of this.#running.steps) await this.#settle(hosted, 'afterCheckpoint', id);
  }

  /** Stays until its last state is on disk, if a step must hear of that or a barrier is still queued. */
  async #awaitLastCheckpoint(): Promise<void> {
    const id = this.checkpoints.taken + (this.#isSuspended ? 0 : 1);
    if (!this.#checkpointing) return this.#announceCheckpoint(id);
    if (!this.checkpoints.announces && !this.#isSuspended) return;
    await this.#loop.idleUntil(() => this.#board.completedCheckpoint >= id);
    await this.#announceCheckpoint(id);
  }

  async #end(): Promise<void> {
    this.#running.gate?.close();
    if (this.#board.stopping && !this.#running.input.done) this.#gauges[Gauge.Stopped] = 1;
    await this.#loop.drain();
    for (const writer of this.#running.writers) writer.signal(Signal.ChunkStart, LAST_CHUNK);
    for (const hosted of this.#running.steps) {
      await this.#loop.drain();
      if (hosted.host.out.isClosed()) continue;
      if (this.checkpoints.hasEnded(hosted)) continue;
      advanceTime(hosted, Infinity);
      this.#scheduler.time[Time.Timestamp] = NaN;
      await this.#settle(hosted, 'end');
    }
    await this.#loop.drain();
    await this.#prepareBarrier();
    if (this.#checkpointing) this.checkpoints.finish();
    for (const writer of this.#running.writers) writer.end();
    await this.#loop.drain();
    this.#scheduler.flush();
  }

  async #close(): Promise<void> {
    this.#running.gate?.close();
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

  #settle(hosted: HostedStep, method: keyof Step, id?: number): Promise<void> {
    return settleStep(this.#scheduler, hosted, method, id);
  }
}
