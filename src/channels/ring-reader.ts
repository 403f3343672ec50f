import { OwnTime } from '../core/flow.js';
import type { ReadCursor, ShapeReader } from '../records/shape-code.js';
import { corrupt, type WireMemory } from '../records/wire.js';
import { type Doorbell, Wants } from './doorbell.js';
import {
  dataStart,
  largestWindow,
  MIN_WINDOW_WORDS,
  readerLine,
  ReaderLine,
  type RingSpec,
  WriterLine,
} from './ring-layout.js';

/** The reading end of a ring: `acquire`, read from `position` towards `end`, `release`. */
export class RingReader implements ReadCursor {
  position = 0;
  end = 0;
  readonly time = new OwnTime();
  /** The watermark of the latest `Tag.Time`, until it is passed on. */
  newWatermark = NaN;
  readonly texts: (string | undefined)[] = [];
  readonly shapes: ShapeReader[] = [];

  readonly #memory: WireMemory;
  readonly #spec: RingSpec;
  readonly #line: number;
  readonly #writerBell: Doorbell;
  #read: number;
  #batchStart = 0;
  #window = MIN_WINDOW_WORDS;
  #partial: Buffer | undefined = undefined;
  #partialLength = 0;

  constructor(memory: WireMemory, spec: RingSpec, reader: number, writerBell: Doorbell) {
    this.#memory = memory;
    this.#spec = spec;
    this.#line = readerLine(spec, reader);
    this.#writerBell = writerBell;
    this.#read = Atomics.load(memory.words, this.#line + ReaderLine.Read);
  }

  get unread(): number {
    const written = Atomics.load(this.#memory.words, this.#spec.header + WriterLine.Written);
    return (written - this.#read) | 0;
  }

  /** Returns whether there is anything to read. */
  acquire(): boolean {
    const offset = this.#read & (this.#spec.capacity - 1);
    this.position = this.#batchStart = dataStart(this.#spec) + offset;
    this.end = this.position + Math.min(this.unread, this.#spec.capacity - offset);
    return this.position < this.end;
  }

  /** Frees what was read, asks for at most `window` unread words, and returns the words freed. */
  release(window: number): number {
    const { words } = this.#memory;
    const freed = this.position - this.#batchStart;
    this.#batchStart = this.position;
    this.#read = (this.#read + freed) | 0;
    // Growing by steps keeps one quick record from letting in a flood of slow ones.
    const ceiling = Math.min(this.#window + freed * 3, largestWindow(this.#spec));
    this.#window = Math.max(MIN_WINDOW_WORDS, Math.min(window, ceiling)) | 0;
    Atomics.store(words, this.#line + ReaderLine.Window, this.#window);
    Atomics.store(words, this.#line + ReaderLine.Read, this.#read);
    // Waiting for half the window spares the writer a wake-up for every small gain.
    const waits = Atomics.load(words, this.#line + ReaderLine.WriterWaits) === 1;
    if (waits && this.unread <= this.#window >> 1) {
      Atomics.store(words, this.#line + ReaderLine.WriterWaits, 0);
      this.#writerBell.ring(Wants.Room);
    }
    return freed;
  }

  close(): void {
    Atomics.store(this.#memory.words, this.#line + ReaderLine.Closed, 1);
    this.#writerBell.ring(Wants.Anything);
  }

  /** Passes the unused end of the ring, which is always published in one piece. */
  wrap(): void {
    this.position = this.end;
  }

  /** Reads one part of a frame that is sent in parts. Returns the bytes once all are here. */
  readPart(): Buffer | undefined {
    const { words, bytes } = this.#memory;
    const p = this.position;
    const length = words[p] >>> 8;
    const total = words[p + 1] >>> 0;
    this.position = p + 2 + ((length + 3) >> 2);
    if (this.position > this.end || this.#partialLength + length > total) corrupt('a stray part');
    const whole = (this.#partial ??= Buffer.allocUnsafe(total));
    this.#partialLength += bytes.copy(whole, this.#partialLength, p * 4 + 8, p * 4 + 8 + length);
    if (this.#partialLength < total) return undefined;
    this.#partial = undefined;
    this.#partialLength = 0;
    return whole;
  }
}
