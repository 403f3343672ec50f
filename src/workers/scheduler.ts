import { type Doorbell, Wants } from '../channels/doorbell.js';
import { Attention, type Flow } from '../core/flow.js';
import { Activity, type Board, clockMs, Gauge, Halt } from './board.js';

/** The longest that a record waits in a buffer while its subtask is busy. */
const FLUSH_MS = 1;
/** A short blocking wait catches a busy neighbour's next batch far more cheaply than an async one. */
const BLOCKING_WAIT_MS = 1;

/** Unwinds a subtask when the job is halted. Never reported. */
export class Halted extends Error {
  override readonly name = 'AbortError';
  override readonly message = 'The job is ending.';
}

/** Decides when one subtask works, publishes, sleeps and gives way, and accounts for its time. */
export class Scheduler implements Flow {
  readonly attention: Int32Array;
  readonly time = Float64Array.of(NaN, -Infinity);
  held = false;
  blockedMs = 0;
  /** Publishes everything that the subtask has buffered. */
  flush: () => void = () => {};

  readonly #board: Board;
  readonly #bell: Doorbell;
  readonly #gauges: Float64Array;
  readonly #canBlock: boolean;
  readonly #onHalt: () => void;
  #flushedAt = 0;
  #yieldedAt = 0;
  #woken = false;
  #immediatePending = false;
  #resume: (() => void) | undefined;

  constructor(board: Board, id: number, canBlock: boolean, onHalt: () => void) {
    this.#board = board;
    this.#bell = board.bell(id);
    this.#gauges = board.gauges(id);
    this.attention = board.attention(id);
    this.#canBlock = canBlock;
    this.#onHalt = onHalt;
  }

  hold(): void {
    this.held = true;
    this.attention[Attention.Return] = this.attention[Attention.Breathe] = 1;
  }

  breathe(): void {
    if (!this.held) Atomics.store(this.attention, Attention.Breathe, 0);
    this.throwIfHalted();
    this.flushIfDue(performance.now());
  }

  readonly wake = (): void => {
    this.#woken = true;
    this.#resume?.();
  };

  /** Starts a turn of the loop. The flags are read after the words are cleared, so none is missed. */
  beginTurn(): void {
    this.held = this.#woken = false;
    Atomics.store(this.attention, Attention.Return, 0);
    Atomics.store(this.attention, Attention.Breathe, 0);
    this.throwIfHalted();
  }

  throwIfHalted(): void {
    if (this.#board.halt === Halt.None) return;
    this.#onHalt();
    throw new Halted();
  }

  flushIfDue(now: number): void {
    if (now - this.#flushedAt < FLUSH_MS) return;
    this.#flushedAt = now;
    this.flush();
  }

  /** Whether the event loop is owed a turn: the caller's soon, a worker's own less often. */
  mustYield(now: number): boolean {
    return now - this.#yieldedAt > (this.#canBlock ? 5 : 0.5);
  }

  async yield(): Promise<void> {
    await new Promise(setImmediate);
    this.#yieldedAt = performance.now();
  }

  /** As `EdgeWriterSetup.awaitRoom`. */
  readonly awaitRoom = (isReady: () => boolean): boolean => {
    if (!this.#canBlock) {
      this.hold();
      // Room may come before the frame is queued, and then nobody would ring: look once more.
      this.#woken = true;
      return false;
    }
    const start = performance.now();
    const before = this.enter(Activity.Blocked);
    const readyOrHalted = (): boolean => this.#flushAndCheck(isReady);
    do {
      this.#bell.sleep(Wants.Room, readyOrHalted, Infinity);
      this.throwIfHalted();
    } while (!isReady());
    this.enter(before);
    this.blockedMs += performance.now() - start;
    return true;
  };

  /** Waits briefly for input without leaving the call stack. Returns whether any may have come. */
  waitBriefly(hasInput: () => boolean): boolean {
    if (!this.#canBlock) return false;
    this.flush();
    this.enter(Activity.Idle);
    const rung = this.#bell.sleep(Wants.Input, hasInput, BLOCKING_WAIT_MS);
    this.enter(Activity.Busy);
    return rung;
  }

  /** Waits for `wake` or a ring of the bell, with the event loop free. May return early. */
  async sleep(activity: Activity, isReady: () => boolean): Promise<void> {
    // Much async work completes at once, and should not cost a flush and a system call per record.
    if (!this.#woken) await this.#untilNextImmediate();
    if (this.#woken) return;
    // Whatever a user's own timer emits while we sleep is published at once.
    this.attention[Attention.Breathe] = 1;
    const readyOrHalted = (): boolean => this.#flushAndCheck(isReady) || this.#woken;
    if (this.#bell.listen(readyOrHalted, this.wake)) {
      this.enter(activity);
      await new Promise<void>((resolve) => (this.#resume = resolve));
      this.#yieldedAt = performance.now();
      this.enter(Activity.Busy);
    }
    this.#bell.stopListening();
  }

  /** Waits for a promise of the user's, but not past a halt. */
  async settle<T>(work: T): Promise<Awaited<T>> {
    const promise = Promise.resolve(work);
    let settled = false;
    const onSettled = (): void => {
      settled = true;
      this.wake();
    };
    promise.then(onSettled, onSettled);
    // oxlint-disable-next-line no-unmodified-loop-condition
    while (!settled) {
      this.#woken = false;
      await this.sleep(Activity.Busy, () => settled);
      if (!settled) this.throwIfHalted();
    }
    return promise;
  }

  /** Books the time since the last call, and returns the activity that it went to. */
  enter(activity: Activity): Activity {
    const gauges = this.#gauges;
    const now = clockMs();
    const before = gauges[Gauge.Activity];
    const since = gauges[Gauge.Since];
    gauges[Gauge.Since] = now;
    gauges[Gauge.Activity] = activity;
    gauges[before] += now - since;
    return before;
  }

  dispose(): void {
    this.enter(Activity.Done);
    this.#bell.dispose();
  }

  /**
   * The last look before a sleep. Whoever could wake us may be waiting for what we have buffered. The
   * bell is set by now, so if a full ring keeps some of that back, its reader's ring cannot be missed.
   */
  #flushAndCheck(isReady: () => boolean): boolean {
    this.flush();
    return isReady() || this.#board.halt !== Halt.None;
  }

  #untilNextImmediate(): Promise<void> {
    if (!this.#immediatePending) {
      this.#immediatePending = true;
      setImmediate(() => {
        this.#immediatePending = false;
        this.#resume?.();
      });
    }
    return new Promise((resolve) => (this.#resume = resolve));
  }
}
