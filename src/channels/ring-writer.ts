import { ByteQueue } from '../core/byte-queue.js';
import { OwnTime } from '../core/flow.js';
import type { WriteTarget } from '../records/shape-code.js';
import type { WireMemory } from '../records/wire.js';
import { type Doorbell, Wants } from './doorbell.js';
import {
  dataStart,
  Frame,
  largestFrame,
  overflowStart,
  readerLine,
  ReaderLine,
  recordCountIndex,
  type RingSpec,
  WriterLine,
} from './ring-layout.js';

/** Free whenever `position < limit`, so that small things need no further check. */
const SPARE_WORDS = 16;
const BATCHES_PER_WINDOW = 3;
/** Past this, the overflow of one ring goes to disk. */
const OVERFLOW_MEMORY_BYTES = 1 << 20;

/**
 * The writing end of a ring. While `position < limit` the owner may write one frame at `position`,
 * up to `end`, and move `position` past it. Readers see nothing until `publish`.
 *
 * It never blocks. When the ring is full, `position` moves to an overflow area beside it. What is
 * written there is queued, and `drain` copies it into the ring once the readers have made room.
 */
export class RingWriter implements WriteTarget {
  position: number;
  limit = 0;
  end = 0;
  /** Since the last `publish`. */
  records = 0;
  /** The last watermark that the readers were sent, and the time that they give the next record. */
  watermark = -Infinity;
  readonly time = new OwnTime();
  readonly known: Uint8Array;
  readonly overflow = new ByteQueue(OVERFLOW_MEMORY_BYTES);
  /** Frames go to the overflow area, and must until `drain` has returned true. */
  isOverflowing = false;

  readonly #memory: WireMemory;
  readonly #spec: RingSpec;
  readonly #bells: readonly Doorbell[];
  #written: number;
  #batchStart: number;
  #sealed = false;

  constructor(memory: WireMemory, spec: RingSpec, bells: readonly Doorbell[], known: Uint8Array) {
    this.#memory = memory;
    this.#spec = spec;
    this.#bells = bells;
    this.known = known;
    this.#written = Atomics.load(memory.words, spec.header + WriterLine.Written);
    this.position = this.#batchStart = dataStart(spec);
  }

  /** How many words have been written, published or not. Wraps as positions do. */
  get total(): number {
    return (this.#written + (this.overflow.bytes >> 2) + this.position - this.#batchStart) | 0;
  }

  get isClosed(): boolean {
    for (let reader = 0; reader < this.#bells.length; reader++) {
      if (!this.#hasClosed(readerLine(this.#spec, reader))) return false;
    }
    return true;
  }

  /** This and the next two are for a ring with one reader. */
  get window(): number {
    return Atomics.load(this.#memory.words, readerLine(this.#spec, 0) + ReaderLine.Window);
  }

  isReadUpTo(total: number): boolean {
    const line = readerLine(this.#spec, 0);
    return this.#unread(line) <= ((this.#written - total) | 0) || this.#hasClosed(line);
  }

  askToBeRung(): void {
    Atomics.store(this.#memory.words, readerLine(this.#spec, 0) + ReaderLine.WriterWaits, 1);
  }

  /** After this it never touches the ring, whose memory may go to another job. */
  seal(): void {
    this.#sealed = true;
    this.isOverflowing = false;
    this.limit = 0;
    this.#batchStart = this.position;
    this.overflow.clear();
  }

  publish(): void {
    if (this.position === this.#batchStart) return;
    this.#memory.floats[recordCountIndex(this.#spec)] += this.records;
    this.records = 0;
    if (!this.isOverflowing) return this.#commit();
    const { bytes } = this.#memory;
    this.overflow.push(new Uint8Array(bytes.subarray(this.#batchStart * 4, this.position * 4)));
    this.position = this.#batchStart;
  }

  /** Makes room for a frame of any allowed size, in the ring if it has any. */
  reserve(): void {
    if (this.#sealed) throw new Error('A record was emitted after its operator had ended.');
    if (this.position < this.limit && this.end - this.position >= largestFrame(this.#spec)) return;
    this.publish();
    if (!this.drain() || !this.#claim()) this.#startOverflow();
  }

  /** Returns whether nothing is left in overflow. If some is, a reader rings when it has made room. */
  readonly drain = (): boolean => {
    if (!this.isOverflowing) return true;
    this.publish();
    while (this.overflow.bytes > 0) {
      if (!this.#claim()) {
        this.#startOverflow();
        return false;
      }
      // It fits, as the overflow area is no larger than the largest frame.
      const piece = this.overflow.shift();
      this.#memory.bytes.set(piece, this.position * 4);
      this.position += piece.length >> 2;
      this.#commit();
    }
    this.isOverflowing = false;
    this.limit = 0;
    return true;
  };

  /** A frame of one word and a 64-bit float. */
  sendNumber(word: number, value: number): void {
    if (this.position >= this.limit) this.reserve();
    this.#memory.words[this.position] = word;
    this.#memory.view.setFloat64(this.position * 4 + 4, value, true);
    this.position += 3;
  }

  /** Sends as many of the bytes from `start` on as a frame holds, and returns where it stopped. */
  sendPart(tag: Frame, bytes: Uint8Array, start: number): number {
    this.reserve();
    const length = Math.min(bytes.length - start, (largestFrame(this.#spec) - 2) * 4);
    const p = this.position;
    this.#memory.words[p] = (length << 8) | tag;
    this.#memory.words[p + 1] = bytes.length;
    this.#memory.bytes.set(bytes.subarray(start, start + length), p * 4 + 8);
    this.position = p + 2 + ((length + 3) >> 2);
    return start + length;
  }

  #commit(): void {
    this.#written = (this.#written + this.position - this.#batchStart) | 0;
    this.#batchStart = this.position;
    // The atomic store orders the plain writes of the data before it.
    Atomics.store(this.#memory.words, this.#spec.header + WriterLine.Written, this.#written);
    for (let i = 0; i < this.#bells.length; i++) this.#bells[i].ring(Wants.Input);
  }

  #startOverflow(): void {
    this.isOverflowing = true;
    this.position = this.#batchStart = overflowStart(this.#spec);
    this.end = this.position + largestFrame(this.#spec);
    this.limit = this.end - SPARE_WORDS;
  }

  /** Moves `position` to the free part of the ring, and returns whether the readers allow a batch. */
  #claim(): boolean {
    const { capacity } = this.#spec;
    const offset = this.#written & (capacity - 1);
    this.position = this.#batchStart = dataStart(this.#spec) + offset;

    let free = capacity;
    let allowed = capacity;
    for (let reader = 0; reader < this.#bells.length; reader++) {
      const line = readerLine(this.#spec, reader);
      if (this.#hasClosed(line)) continue;
      let used = this.#unread(line);
      // At most `largestWindow`, so a writer inside it has room for the largest frame.
      const window = Atomics.load(this.#memory.words, line + ReaderLine.Window);
      if (used >= window) {
        // Ask, then look again: a reader that moved on before seeing the request will not ring.
        Atomics.store(this.#memory.words, line + ReaderLine.WriterWaits, 1);
        used = this.#unread(line);
        if (used >= window) return false;
      }
      free = Math.min(free, capacity - used);
      allowed = Math.min(allowed, window - used, (window / BATCHES_PER_WINDOW) | 0);
    }

    const tail = capacity - offset;
    if (tail < largestFrame(this.#spec)) {
      this.#memory.words[this.position] = Frame.Wrap;
      this.position += tail;
      this.#commit();
      return this.#claim();
    }
    this.end = this.position + Math.min(free, tail);
    this.limit = Math.min(this.position + allowed, this.end - SPARE_WORDS);
    return true;
  }

  #hasClosed(line: number): boolean {
    return Atomics.load(this.#memory.words, line + ReaderLine.Closed) === 1;
  }

  #unread(line: number): number {
    return (this.#written - Atomics.load(this.#memory.words, line + ReaderLine.Read)) | 0;
  }
}
