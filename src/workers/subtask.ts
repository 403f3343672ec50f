import { setMaxListeners } from 'node:events';
import type { InputGate } from '../channels/input-gate.js';
import type { StandardStream } from '../connectors/standard-streams.js';
import { clockMs } from '../core/clock.js';
import { Attention } from '../core/flow.js';
import { type Chain, chainAt, type Plan, type PlanNode, subtasksOf } from '../graph/plan.js';
import { chainsAfter, emitsFreely } from '../graph/slots.js';
import type { Counter } from '../operators/context.js';
import type { Pace } from '../operators/host.js';
import { type TaskControl, type Turns, type Wait, Waiting } from '../task/ports.js';
import { Task } from '../task/task.js';
import { Activity, type Board, Gauge, Halt } from './board.js';
import { CheckpointLink } from './checkpoint-link.js';
import { toFailure } from './failure.js';
import { Gauges } from './gauges.js';
import type { Report, SubtaskSpec } from './protocol.js';
import { openGate, openWriter } from './ring-ends.js';
import type { Scheduled, Scheduler } from './scheduler.js';

/** The longest that a record waits in a buffer while other subtasks keep its thread busy. */
const FLUSH_MS = 1;
/** The same while its own subtask has a backlog. Every flush may cost a thread switch. */
const BUSY_FLUSH_MS = 32;
/** A call that emits for longer than this lets the later subtasks of its thread run. */
const LONG_CALL_MS = 4;

/** By `Waiting`. */
const ACTIVITIES = [
  Activity.Queued,
  Activity.Idle,
  Activity.Blocked,
  Activity.Idle,
  Activity.Awaiting,
];

/** Unwinds a task when the job is halted. Never reported. */
class Halted extends Error {
  override readonly name = 'AbortError';
  override readonly message = 'The job is ending.';
}

/** What the subtasks of one thread share. */
export interface ThreadParts {
  readonly board: Board;
  readonly scheduler: Scheduler;
  readonly stdout: StandardStream;
  readonly seed: number;
  readonly report: Report;
  readonly subtasks: readonly Subtask[];
  /** Called with every flush. */
  checkHeap(): void;
  /** Runs a turn, so that an error from a timer or promise that it starts can be traced to it. */
  trace<T>(subtask: Subtask, turn: () => T): T;
}

/** Runs a task in a thread: gives it rings for ports, takes its turns, and shows its figures. */
export class Subtask implements Scheduled, TaskControl {
  readonly id: number;
  readonly rank: number;
  readonly task: Task;
  readonly attention: Int32Array;
  readonly signal: AbortSignal;
  readonly stdout: StandardStream;
  readonly counter: (name: string) => Counter;
  readonly checkpoints: CheckpointLink | undefined;
  readonly turnMs: number;
  held = false;
  turnStartedAt = 0;
  isDone = false;
  isWoken = true;
  isDirty = false;
  readonly #plan: Plan;
  readonly #spec: SubtaskSpec;
  readonly #chain: Chain;
  readonly #thread: ThreadParts;
  readonly #gauges: Gauges;
  readonly #abort = new AbortController();
  readonly #turns: Turns;
  /** For a source: the subtasks that must have read their first input before it starts. */
  readonly #awaited: readonly number[];
  #gate: InputGate | undefined;
  #laterGauges: Float64Array[] | undefined;
  #wait: Wait = { reason: Waiting.ForTurn, isOver: () => true };
  #inTurn = false;
  #sawHalt = false;
  #failed = false;
  #flushedAt = 0;
  #gaveWayAt = 0;
  #unreadyAt = 0;
  /** Nothing later in the thread is still opening, which would need the event loop during a long call. */
  #mayEmit: boolean;

  constructor(plan: Plan, spec: SubtaskSpec, thread: ThreadParts) {
    const { board } = thread;
    const chain = (this.#chain = chainAt(plan, spec.id));
    const [head] = chain.nodes;
    spec.checkpoints?.keyGroups.forEach((count, at) => (plan.nodes[at].maxParallelism = count));
    this.id = spec.id;
    this.rank = plan.chains.indexOf(chain);
    this.#plan = plan;
    this.#spec = spec;
    this.#thread = thread;
    this.#gauges = new Gauges(board.gauges(spec.id));
    this.#awaited = head.waitsFor.flatMap((reader) => subtasksOf(plan, reader));
    this.#mayEmit = !emitsFreely(chain.nodes);
    this.attention = board.attention(spec.id);
    setMaxListeners(0, (this.signal = this.#abort.signal));
    this.stdout = thread.stdout;
    this.turnMs = thread.scheduler.turnMs;
    this.counter = board.counters(spec.id).counter;
    const peers = head.ordered ? subtasksOf(plan, head) : [];
    this.checkpoints = spec.checkpoints && new CheckpointLink(board, spec, peers);
    const subtaskIndex = spec.id - chain.firstSubtask;
    const around = { plan, spec, subtaskIndex, board, seed: thread.seed, flow: this };
    this.task = new Task(head, plan.graph.classes, {
      subtaskIndex,
      channelCount: spec.inputs.reduce((count, { rings }) => count + rings.length, 0),
      control: this,
      openInput: (first) => (this.#gate = openGate(around, head, first)),
      openOutput: (edge) => openWriter(around, edge),
    });
    this.#turns = this.task.run();
  }

  get waiting(): Waiting {
    return this.#inTurn || this.isDone ? Waiting.ForTurn : this.#wait.reason;
  }

  isReady(now: number): boolean {
    if (this.isDone) return false;
    if (this.isWoken || (!this.#sawHalt && this.isHalted) || this.#wait.isOver()) return true;
    this.#unreadyAt = now;
    return false;
  }

  takeTurn(now: number): number {
    const wasOpen = this.task.isOpen;
    this.turnStartedAt = now;
    this.#sawHalt = this.isHalted;
    this.isWoken = false;
    this.#enter(now);
    const { done, value } = this.#thread.trace(this, this.#next);
    if (done) this.isDone = true;
    else this.#wait = value;
    const end = this.#leave();
    if (done) this.#guard(() => this.stdout.flush());
    else if (!wasOpen && this.task.isOpen) for (const other of this.#thread.subtasks) other.wake();
    return end;
  }

  takeStep(now: number): number {
    this.#enter(now);
    try {
      if (!this.#wait.step!()) this.wake();
    } catch (error) {
      this.fail(error);
      this.wake();
    }
    return this.#leave();
  }

  flushIfDue(now: number): void {
    const dueMs = this.waiting === Waiting.ForTurn ? BUSY_FLUSH_MS : FLUSH_MS;
    if (!this.isDirty || now - this.#flushedAt < dueMs) return;
    this.#flushedAt = now;
    this.flush();
  }

  flush(): void {
    this.isDirty = this.#inTurn;
    if (this.isDone || this.isHalted) return;
    this.#guard(() => {
      this.#thread.checkHeap();
      this.#gauges.showState(this.task);
      if (!this.task.flush()) this.isDirty = true;
      this.stdout.flush();
    });
  }

  markStalled(stalled: boolean): void {
    this.#gauges.values[Gauge.NeedsThread] = Number(stalled);
  }

  now(): number {
    return clockMs() - this.#thread.scheduler.stalledMs;
  }

  hold(): void {
    this.held = true;
    this.attention[Attention.EndTurn] = this.attention[Attention.Attend] = 1;
  }

  endTurn(): void {
    this.hold();
    this.wake();
  }

  readonly wake = (): void => {
    this.isWoken = true;
    this.#thread.scheduler.wake();
  };

  goOn(): void {
    const { scheduler } = this.#thread;
    if (this.isWoken || this.isDone || !this.#wait.step || !scheduler.mayStep) this.wake();
    else scheduler.giveStep(this);
  }

  attend(): void {
    if (this.#inTurn) Atomics.store(this.attention, Attention.Attend, 0);
    else this.wake();
    this.#throwIfHalted();
    const now = clockMs();
    this.isDirty = true;
    this.flushIfDue(now);
    if (now - this.#gaveWayAt < LONG_CALL_MS) return;
    this.#givingWay(Activity.Queued, () => this.#thread.scheduler.runLater(this.rank));
  }

  waitInCall(isReady: () => boolean): boolean {
    const { board, scheduler } = this.#thread;
    const later = (this.#laterGauges ??= chainsAfter(this.#plan, this.#chain)
      .flatMap(({ nodes }) => subtasksOf(this.#plan, nodes[0]))
      .map((id) => board.gauges(id)));
    const isStalled = (): boolean =>
      later.some((gauges) => gauges[Gauge.NeedsThread] + gauges[Gauge.Aligning] > 0);
    const isOver = (): boolean => this.isHalted || isReady();
    return this.#givingWay(Activity.Blocked, () => scheduler.waitInCall(this, isOver, isStalled));
  }

  /** The flags are cleared before the halt is read, so that none is missed. */
  beginTurn(): void {
    this.held = false;
    Atomics.store(this.attention, Attention.EndTurn, 0);
    Atomics.store(this.attention, Attention.Attend, 0);
    this.#throwIfHalted();
  }

  get isHalted(): boolean {
    return this.#thread.board.halt !== Halt.None;
  }

  get isStopping(): boolean {
    return this.#thread.board.stopping;
  }

  mayRead(): boolean {
    const { board, subtasks } = this.#thread;
    this.#mayEmit ||= subtasks.every(({ rank, task }) => rank <= this.rank || task.isOpen);
    if (!this.#mayEmit || this.checkpoints?.waitsForPeers) return false;
    return this.#awaited.every((id) => board.hasReleasedSources(id));
  }

  /** The first error stands, even if user code catches it on its way up. */
  fail(error: unknown, operator = this.#chain.nodes[0].name): unknown {
    if (!this.#failed && !(error instanceof Halted)) {
      this.#failed = true;
      this.#thread.board.requestHalt(Halt.Failed, this.id);
      const subtask = this.id - this.#chain.firstSubtask;
      this.#thread.report(this.id, toFailure(error, { operator, subtask }), error);
    }
    return error;
  }

  paceOf({ pacesWith }: PlanNode): Pace | undefined {
    if (pacesWith.size === 0) return undefined;
    const others = [...pacesWith]
      .flatMap((peer) => subtasksOf(this.#plan, peer))
      .filter((id) => id !== this.id)
      .map((id) => this.#thread.board.gauges(id));
    const own = this.#gauges.values;
    own[Gauge.Pace] = -Infinity;
    return {
      publish: (watermark) => void (own[Gauge.Pace] = watermark),
      slowest: () =>
        others.reduce((least, gauges) => Math.min(least, gauges[Gauge.Pace]), Infinity),
    };
  }

  sharedOf({ node }: PlanNode): unknown {
    return this.#spec.shared.get(node.id);
  }

  readonly #next = (): IteratorResult<Wait, void> => this.#turns.next();

  #enter(now: number): void {
    this.#gaveWayAt = now;
    this.#gauges.startTurn(Math.max(this.#unreadyAt, this.#thread.scheduler.wokeAt), now);
    this.#inTurn = this.isDirty = true;
  }

  /** Returns the time. */
  #leave(): number {
    this.#inTurn = false;
    // Whatever the user's own timers emit between turns must ask for one.
    this.attention[Attention.Attend] = 1;
    const isAligning = this.waiting === Waiting.ForInput && this.#gate?.isAligning === true;
    const activity = this.isDone ? Activity.Done : ACTIVITIES[this.waiting];
    return (this.#unreadyAt = this.#gauges.endTurn(this.task, activity, isAligning));
  }

  #givingWay<T>(activity: Activity, others: () => T): T {
    const before = this.#gauges.enter(activity);
    const result = others();
    this.#gauges.enter(before);
    this.#gaveWayAt = clockMs();
    this.#throwIfHalted();
    return result;
  }

  /** For work outside the task's turns, whose failure must not unwind another task. */
  #guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.fail(error);
    }
  }

  #throwIfHalted(): void {
    if (!this.isHalted) return;
    this.#abort.abort();
    throw new Halted();
  }
}
