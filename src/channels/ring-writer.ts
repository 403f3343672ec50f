import type { WriteTarget } from '../records/shape-code.js';
import type { WireMemory } from '../records/wire.js';
import { type Doorbell, Wants } from './doorbell.js';
import {
  dataStart,
  Frame,
  largestFrame,
  readerLine,
  ReaderLine,
  type RingSpec,
  WriterLine,
} from './ring-layout.js';

/** Free whenever `position < limit`, so that small things need no further check. */
const SPARE_WORDS = 16;
const BATCHES_PER_WINDOW = 3;

type QueuedFrame = { word: number; value: number } | { tag: Frame; bytes: Buffer; sent: number };

/**
 * The writing end of a ring. While `position < limit` the owner may write one frame at `position`,
 * up to `end`, and move `position` past it. Readers see nothing until `publish`. Never blocks.
 */
export class RingWriter implements WriteTarget {
  position: number;
  limit = 0;
  end = 0;
  /** Since the last `publish`. */
  records = 0;
  readonly known: Uint8Array;

  readonly #memory: WireMemory;
  readonly #spec: RingSpec;
  readonly #bells: readonly Doorbell[];
  readonly #recordsSent: Float64Array;
  /** Frames that found no room. While there are any, `limit` is 0, which keeps the order. */
  #queue: QueuedFrame[] = [];
  #queueHead = 0;
  #written: number;
  #batchStart: number;
  #sealed = false;

  constructor(memory: WireMemory, spec: RingSpec, bells: readonly Doorbell[], known: Uint8Array) {
    this.#memory = memory;
    this.#spec = spec;
    this.#bells = bells;
    this.known = known;
    this.#recordsSent = new Float64Array(
      memory.words.buffer,
      (spec.header + WriterLine.Records) * 4,
      1,
    );
    this.#written = Atomics.load(memory.words, spec.header + WriterLine.Written);
    this.position = this.#batchStart = dataStart(spec) + (this.#written & (spec.capacity - 1));
  }

  get hasQueue(): boolean {
    return this.#queue.length > 0;
  }

  /** How many words have been written, published or not. Wraps as positions do. */
  get total(): number {
    return (this.#written + this.position - this.#batchStart) | 0;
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
    this.limit = 0;
    this.#batchStart = this.position;
  }

  publish(): void {
    if (this.position === this.#batchStart) return;
    this.#written = (this.#written + this.position - this.#batchStart) | 0;
    this.#batchStart = this.position;
    this.#recordsSent[0] += this.records;
    this.records = 0;
    // The atomic store orders the plain writes of the data before it.
    Atomics.store(this.#memory.words, this.#spec.header + WriterLine.Written, this.#written);
    for (let i = 0; i < this.#bells.length; i++) this.#bells[i].ring(Wants.Input);
  }

  /** Whether a frame of any allowed size can be written now. If not, a reader rings when it can. */
  reserve(): boolean {
    return this.drainQueue() && this.#reserve();
  }

  sendSignal(word: number, value: number): void {
    if (this.position < this.limit) this.#writeSignal(word, value);
    else this.#enqueue({ word, value });
  }

  sendBytes(tag: Frame, bytes: Buffer): void {
    this.#enqueue({ tag, bytes, sent: 0 });
  }

  /** Moves queued frames into the ring. Returns whether all are through. */
  drainQueue(): boolean {
    if (this.#queue.length === 0) return true;
    while (this.#queueHead < this.#queue.length) {
      if (!this.#reserve()) return false;
      const frame = this.#queue[this.#queueHead];
      if ('word' in frame) this.#writeSignal(frame.word, frame.value);
      else if (!this.#writePart(frame)) continue;
      this.#queueHead++;
    }
    this.#queue = [];
    this.#queueHead = 0;
    return true;
  }

  #enqueue(frame: QueuedFrame): void {
    this.#queue.push(frame);
    this.drainQueue();
  }

  #writeSignal(word: number, value: number): void {
    this.#memory.words[this.position] = word;
    this.#memory.view.setFloat64(this.position * 4 + 4, value, true);
    this.position += 3;
  }

  /** Returns whether that was the last part. */
  #writePart(frame: { tag: Frame; bytes: Buffer; sent: number }): boolean {
    const room = (largestFrame(this.#spec) - 2) * 4;
    const length = Math.min(frame.bytes.length - frame.sent, room);
    const p = this.position;
    this.#memory.words[p] = (length << 8) | frame.tag;
    this.#memory.words[p + 1] = frame.bytes.length;
    frame.bytes.copy(this.#memory.bytes, p * 4 + 8, frame.sent, frame.sent + length);
    this.position = p + 2 + ((length + 3) >> 2);
    frame.sent += length;
    return frame.sent === frame.bytes.length;
  }

  #reserve(): boolean {
    if (this.#sealed) throw new Error('A record was emitted after its operator had ended.');
    const needed = largestFrame(this.#spec);
    if (this.position < this.limit && this.end - this.position >= needed) return true;
    this.publish();
    this.limit = 0;
    const { capacity } = this.#spec;
    const start = dataStart(this.#spec);
    const offset = this.#written & (capacity - 1);
    this.position = this.#batchStart = start + offset;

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
    if (tail < needed) {
      this.#memory.words[this.position] = Frame.Wrap;
      this.position += tail;
      return this.#reserve();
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
