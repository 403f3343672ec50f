import { type Doorbell, Wants } from '../channels/doorbell.js';
import { clockMs } from '../core/clock.js';
import { Waiting } from '../task/ports.js';

/** Each turn costs tens of microseconds. On the calling thread, the program's own work waits for it too. */
const WORKER_TURN_MS = 8;
const SHORT_TURN_MS = 2;
/** A short blocking wait catches a busy neighbour's next batch far more cheaply than an async one. */
const BLOCKING_WAIT_MS = 1;
/** How long a worker's event loop waits for its turn, when no subtask needs it. */
const EVENT_LOOP_MS = 20;
/** How often a subtask that waits inside a call looks whether that can ever end. */
const STALL_CHECK_MS = 20;

/** A subtask, as its thread sees it. */
export interface Scheduled {
  /** Its chain's place in the plan. Records only ever go to later chains. */
  readonly rank: number;
  readonly waiting: Waiting;
  readonly isDone: boolean;
  /** `wake` has been called since its last turn began. */
  readonly isWoken: boolean;
  /** It has output that no flush has got rid of. */
  readonly isDirty: boolean;
  isReady(now: number): boolean;
  /** Returns the time at its end. */
  takeTurn(now: number): number;
  /** As `takeTurn`, for `Wait.step`. */
  takeStep(now: number): number;
  flushIfDue(now: number): void;
  flush(): void;
  /** Tells other threads that it cannot move until a call in this thread has returned. */
  markStalled(stalled: boolean): void;
}

/** Gives the subtasks of one thread their turns, downstream first, and sleeps when none can move. */
export class Scheduler {
  /** When the thread last woke. What came for a subtask since then has had to wait for its turn. */
  wokeAt = 0;
  /** How long calls have kept the event loop waiting, beyond what is usual. */
  stalledMs = 0;
  readonly turnMs: number;
  readonly #bell: Doorbell;
  readonly #canBlock: boolean;
  /** Downstream first. */
  #subtasks: readonly Scheduled[] = [];
  #now = 0;
  #yieldedAt = 0;
  #burstEnd = 0;
  #depth = 0;
  #hasMarkedStalls = false;
  #immediatePending = false;
  #resume: (() => void) | undefined;

  /** `canBlock` is false on the calling thread, whose event loop must keep turning. */
  constructor(bell: Doorbell, canBlock: boolean) {
    this.#bell = bell;
    this.#canBlock = canBlock;
    this.turnMs = canBlock ? WORKER_TURN_MS : SHORT_TURN_MS;
  }

  /** Resolves when all are done. */
  async run(subtasks: readonly Scheduled[]): Promise<void> {
    this.#subtasks = subtasks.toSorted((a, b) => b.rank - a.rank);
    while (this.#subtasks.length > 0) {
      this.#now = clockMs();
      let moved = this.#round(-1);
      if (this.#subtasks.some(({ isDone }) => isDone)) {
        this.#subtasks = this.#subtasks.filter(({ isDone }) => !isDone);
      }
      const needsEventLoop = this.#subtasks.some(waitsForEventLoop);
      // Much async work completes at once. It gets a turn's worth of time, with no flush or round between.
      this.#burstEnd = this.#now + SHORT_TURN_MS;
      for (; needsEventLoop && this.#now < this.#burstEnd; moved = true) {
        if (!this.#subtasks.some(isWoken)) await this.#untilWakeOrImmediate();
        if (!this.#round(-1, true)) break;
      }
      if (this.#now - this.#yieldedAt > (this.#canBlock ? EVENT_LOOP_MS : SHORT_TURN_MS)) {
        await new Promise(setImmediate);
        this.#yieldedAt = clockMs();
      } else if (!moved && (needsEventLoop || !this.#blockBriefly())) await this.#sleep();
    }
    this.#bell.dispose();
    // A rejection that nobody handled is reported only once the event loop turns.
    await new Promise(setImmediate);
  }

  /** Ends a sleep of the thread. */
  readonly wake = (): void => this.#resume?.();

  /** The pending immediate brings another round soon, which sees to all that a step leaves out. */
  get mayStep(): boolean {
    return this.#immediatePending && this.#now < this.#burstEnd;
  }

  /** The thread has not rested since `#now`, so that serves for the start, and saves reading the clock. */
  giveStep(subtask: Scheduled): void {
    this.#depth++;
    this.#endTurn(this.#now, subtask.takeStep(this.#now));
  }

  /** From inside a call of the subtask at `rank`: a turn for each later one. Returns whether any took one. */
  runLater(rank: number): boolean {
    this.#now = clockMs();
    return this.#round(rank);
  }

  /**
   * As `Flow.waitInCall`. The graph has no cycle, so the last subtask can always move, unless it needs
   * the event loop or waits for a barrier or a chunk that this call holds up. `isStalled` tells that.
   */
  waitInCall(caller: Scheduled, isReady: () => boolean, isStalled: () => boolean): boolean {
    const isLater = ({ rank, isDone }: Scheduled): boolean => rank > caller.rank && !isDone;
    const later = this.#subtasks.filter(isLater);
    const mayGoOn = (): boolean => this.#flushAndCheck(later) || isReady();
    for (caller.flush(); !isReady(); caller.flush()) {
      const moved = this.runLater(caller.rank);
      if (isReady()) break;
      if (!this.#canBlock) {
        if (moved || mayGoOn()) continue;
        return false;
      }
      this.#markStalls();
      if (isStalled()) return false;
      if (!moved) this.#bell.sleep(Wants.Anything, mayGoOn, STALL_CHECK_MS);
    }
    return true;
  }

  #round(afterRank: number, onlyWoken = false): boolean {
    let moved = false;
    for (const subtask of this.#subtasks) {
      if (subtask.rank <= afterRank) break;
      if (onlyWoken ? isWoken(subtask) : subtask.isReady(this.#now)) {
        this.#giveTurn(subtask);
        moved = true;
      }
      subtask.flushIfDue(this.#now);
    }
    return moved;
  }

  #giveTurn(subtask: Scheduled): void {
    const start = clockMs();
    this.#depth++;
    this.#endTurn(start, subtask.takeTurn(start));
  }

  #endTurn(start: number, end: number): void {
    this.#now = end;
    if (--this.#depth > 0) return;
    this.stalledMs += Math.max(0, end - start - this.turnMs);
    if (!this.#hasMarkedStalls) return;
    this.#hasMarkedStalls = false;
    for (const other of this.#subtasks) other.markStalled(false);
  }

  #markStalls(): void {
    this.#hasMarkedStalls = true;
    for (const subtask of this.#subtasks) subtask.markStalled(waitsForEventLoop(subtask));
  }

  /**
   * The last look before a sleep. Whoever could wake us may be waiting for what we have buffered. The
   * bell is set by now, so if a full ring keeps some of that back, its reader's ring cannot be missed.
   */
  #flushAndCheck(subtasks = this.#subtasks): boolean {
    for (const subtask of subtasks) if (subtask.isDirty) subtask.flush();
    return subtasks.some((subtask) => subtask.isReady(this.#now));
  }

  readonly #lastLook = (): boolean => this.#flushAndCheck();

  /** Returns whether anything may have come. */
  #blockBriefly(): boolean {
    if (!this.#canBlock) return false;
    let wants = 0;
    for (const { waiting, isDirty } of this.#subtasks) {
      if (waiting === Waiting.ForInput) wants |= Wants.Input;
      if (waiting === Waiting.ForRoom || isDirty) wants |= Wants.Room;
    }
    const rung = this.#bell.sleep(wants, this.#lastLook, BLOCKING_WAIT_MS);
    this.wokeAt = clockMs();
    return rung;
  }

  /** Waits for `wake` or a ring of the bell, with the event loop free. May return early. */
  async #sleep(): Promise<void> {
    if (this.#subtasks.length > 0 && this.#bell.listen(this.#lastLook, this.wake)) {
      await new Promise<void>((resolve) => (this.#resume = resolve));
      this.wokeAt = this.#yieldedAt = clockMs();
    }
    this.#bell.stopListening();
  }

  #untilWakeOrImmediate(): Promise<void> {
    if (!this.#immediatePending) {
      this.#immediatePending = true;
      setImmediate(() => {
        this.#immediatePending = false;
        this.#yieldedAt = clockMs();
        this.wake();
      });
    }
    return new Promise((resolve) => (this.#resume = resolve));
  }
}

const isWoken = (subtask: Scheduled): boolean => subtask.isWoken && !subtask.isDone;

const waitsForEventLoop = ({ waiting }: Scheduled): boolean => waiting >= Waiting.ForSource;
