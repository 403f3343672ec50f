import { Doorbell, Wants } from '../channels/doorbell.js';
import { Attention } from '../core/flow.js';
import { sparseBuffer } from '../core/sparse-buffer.js';
import { COUNTER_BYTES, CounterTable } from './counters.js';

/** Why a job is being cut short. Only the first reason counts. */
export const enum Halt {
  None,
  /** A subtask failed; `culprit` says which. */
  Failed,
  /** The caller knows why. */
  Cancelled,
  /** Nobody reads standard output any more. */
  OutputClosed,
}

export const enum Activity {
  Starting,
  /** In a turn. */
  Running,
  /** Waiting for a promise of the user's. */
  Awaiting,
  /** Waiting for its thread. */
  Queued,
  Idle,
  Blocked,
  Done,
}

/** A subtask's figures. The time spent in each `Activity` is at that activity's index. */
export const enum Gauge {
  Activity = 7,
  /** When the current activity began, by `clockMs` plus `CLOCK_ORIGIN`. */
  Since,
  RecordsIn,
  /** 1 while it leaves a channel unread, and waits for a barrier or a chunk on another. */
  Aligning,
  /** 1 while it waits for the event loop of a thread that is blocked in a call. */
  NeedsThread,
  /** The watermark of its `assignTimestamps`, for those that pace themselves by it. */
  Pace,
  /** 1 if `stop()` ended its source early. */
  Stopped,
  /** 0 while `Watermark` holds nothing. */
  HasWatermark,
  Watermark,
  StateEntries,
  Count,
}

const enum JobWord {
  /** A `Halt`, plus the culprit's number times 256. */
  Halt,
  Stopping,
  /** Ids of checkpoints: the one that sources must start, the one to stop after, the newest on disk. */
  Requested,
  Last,
  Completed,
}

/** Byte offsets in a subtask's section. What different threads write lies on different lines. */
const enum Section {
  /** A thread's bell lies in the section of its first subtask. */
  Bell = 0,
  /** The number of that subtask. */
  BellOwner = 72,
  /** Set once the subtask has read the input that it reads first. */
  Released = 64,
  /** The latest checkpoint that it has passed, for the subtasks of an ordered source. */
  Taken = 68,
  Attention = 128,
  Gauges = 256,
  Counters = 512,
}

const JOB_BYTES = 128;
const SECTION_BYTES = Section.Counters + COUNTER_BYTES;

/** The memory that all of a job's threads share, beside the rings: flags, doorbells and figures. */
export class Board {
  readonly buffer: SharedArrayBuffer;
  readonly subtaskCount: number;
  readonly #words: Int32Array;
  readonly #bells: Doorbell[] = [];

  /** `threads` lists the subtasks of each. */
  static create(threads: readonly (readonly number[])[]): Board {
    const board = new Board(sparseBuffer(JOB_BYTES + threads.flat().length * SECTION_BYTES));
    for (const ids of threads) {
      for (const id of ids) board.#words[offset(id, Section.BellOwner) / 4] = ids[0];
    }
    return board;
  }

  constructor(buffer: SharedArrayBuffer) {
    this.buffer = buffer;
    this.subtaskCount = (buffer.byteLength - JOB_BYTES) / SECTION_BYTES;
    this.#words = new Int32Array(buffer, 0, buffer.byteLength / 4);
  }

  get halt(): Halt {
    return Atomics.load(this.#words, JobWord.Halt) & 255;
  }

  get culprit(): number {
    return Atomics.load(this.#words, JobWord.Halt) >> 8;
  }

  get stopping(): boolean {
    return Atomics.load(this.#words, JobWord.Stopping) === 1;
  }

  /** Returns whether this is the first reason. */
  requestHalt(reason: Halt, culprit = 0): boolean {
    const before = Atomics.compareExchange(this.#words, JobWord.Halt, 0, reason | (culprit << 8));
    this.#alertAll();
    return before === 0;
  }

  requestStop(): void {
    Atomics.store(this.#words, JobWord.Stopping, 1);
    this.#alertAll();
  }

  get requestedCheckpoint(): number {
    return Atomics.load(this.#words, JobWord.Requested);
  }

  get lastCheckpoint(): number {
    return Atomics.load(this.#words, JobWord.Last);
  }

  get completedCheckpoint(): number {
    return Atomics.load(this.#words, JobWord.Completed);
  }

  requestCheckpoint(id: number, isLast: boolean): void {
    // First, so that whoever meets the barrier knows what it is.
    if (isLast) Atomics.store(this.#words, JobWord.Last, id);
    Atomics.store(this.#words, JobWord.Requested, id);
    this.#alertAll();
  }

  completeCheckpoint(id: number): void {
    Atomics.store(this.#words, JobWord.Completed, id);
    this.#alertAll();
  }

  taken(subtask: number): number {
    return Atomics.load(this.#words, offset(subtask, Section.Taken) / 4);
  }

  markTaken(subtask: number, id: number, peers: readonly number[]): void {
    Atomics.store(this.#words, offset(subtask, Section.Taken) / 4, id);
    for (const peer of peers) this.#alert(peer);
  }

  /** Lets the sources start that wait for this subtask. */
  releaseSources(subtask: number): void {
    Atomics.store(this.#words, offset(subtask, Section.Released) / 4, 1);
    this.#alertAll();
  }

  hasReleasedSources(subtask: number): boolean {
    return Atomics.load(this.#words, offset(subtask, Section.Released) / 4) === 1;
  }

  /** Asks a busy subtask to look up from its records. */
  nudge(subtask: number): void {
    const index = offset(subtask, Section.Attention) / 4;
    Atomics.store(this.#words, index + Attention.EndTurn, 1);
    Atomics.store(this.#words, index + Attention.Attend, 1);
  }

  /** That of the subtask's thread. */
  bell(subtask: number): Doorbell {
    const owner = this.#words[offset(subtask, Section.BellOwner) / 4];
    return (this.#bells[owner] ??= new Doorbell(this.#words, offset(owner, Section.Bell) / 4));
  }

  attention(subtask: number): Int32Array {
    return new Int32Array(this.buffer, offset(subtask, Section.Attention), Attention.Words);
  }

  gauges(subtask: number): Float64Array {
    return new Float64Array(this.buffer, offset(subtask, Section.Gauges), Gauge.Count);
  }

  counters(subtask: number): CounterTable {
    return new CounterTable(this.buffer, offset(subtask, Section.Counters));
  }

  #alertAll(): void {
    for (let subtask = 0; subtask < this.subtaskCount; subtask++) this.#alert(subtask);
  }

  #alert(subtask: number): void {
    this.nudge(subtask);
    this.bell(subtask).ring(Wants.Anything);
  }
}

function offset(subtask: number, part: Section): number {
  return JOB_BYTES + subtask * SECTION_BYTES + part;
}
