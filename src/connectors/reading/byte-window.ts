import { sparseBuffer } from '../../core/sparse-buffer.js';
import { NOT_YET } from './block-cutter.js';
import { changeOf } from './word-watch.js';

const enum Size {
  Header = 128,
  Bytes = 1 << 21,
  /** Kept behind the latest read, as the next block starts somewhere in what that one read. */
  Behind = 1 << 18,
}

/** 64-bit words. The one before them holds `changes`. */
const enum Word {
  /** The file's index plus one, or 0 while the window holds nothing. */
  File = 1,
  Start,
  End,
  IsWhole,
  Count,
}

/** What `ByteWindow.read` returns for bytes that it no longer holds, or never will. */
export const GONE = -2;

export const allocateWindows = (count: number): SharedArrayBuffer =>
  sparseBuffer(count * (Size.Header + Size.Bytes));

/** A moving part of a stream, in shared memory. One subtask fills it, and all read from it. */
export class ByteWindow {
  /** Counts up whenever the other words change. */
  readonly changes: Int32Array;
  readonly #words: BigInt64Array;
  readonly #bytes: Buffer;

  constructor(windows: SharedArrayBuffer, index: number) {
    const at = index * (Size.Header + Size.Bytes);
    this.changes = new Int32Array(windows, at, 1);
    this.#words = new BigInt64Array(windows, at, Word.Count);
    this.#bytes = Buffer.from(windows, at + Size.Header, Size.Bytes);
  }

  reset(fileIndex: number): void {
    for (const word of [Word.File, Word.Start, Word.End, Word.IsWhole]) this.#set(word, 0);
    this.#set(Word.File, fileIndex + 1);
  }

  abandon(): void {
    this.#set(Word.File, 0);
  }

  /** Copies the chunks in as readers make room, until they end or `signal` is aborted. */
  async fill(chunks: AsyncIterable<Buffer>, signal: AbortSignal): Promise<void> {
    let end = 0;
    for await (let chunk of chunks) {
      while (chunk.length > 0) {
        if (signal.aborted) return;
        const changes = Atomics.load(this.changes, 0);
        const room = Math.min(this.#get(Word.Start) + Size.Bytes - end, chunk.length);
        const count = chunk.copy(this.#bytes, end % Size.Bytes, 0, room);
        chunk = chunk.subarray(count);
        if (count > 0) this.#set(Word.End, (end += count));
        else await changeOf(this.changes, changes);
      }
    }
    if (!signal.aborted) this.#set(Word.IsWhole, 1);
  }

  /** As `ByteSource.read`, or `GONE`. Bytes well before `needed` may be dropped. */
  read(fileIndex: number, target: Buffer, position: number, needed: number): number {
    const holds = (): boolean =>
      this.#get(Word.File) === fileIndex + 1 && this.#get(Word.Start) <= position;
    if (!holds()) return GONE;
    // In large steps, as each change wakes all who wait. Never backwards, whoever else moves it.
    const start = Atomics.load(this.#words, Word.Start);
    if (start < needed - 3 * Size.Behind) {
      Atomics.compareExchange(this.#words, Word.Start, start, BigInt(needed - Size.Behind));
      this.wakeAll();
    }
    const isWhole = this.#get(Word.IsWhole) === 1;
    const ready = Math.max(0, this.#get(Word.End) - position);
    const at = position % Size.Bytes;
    const count = this.#bytes.copy(target, 0, at, Math.min(at + ready, Size.Bytes));
    // Bytes are overwritten only after `Start` has passed them, so this tells whether the copy is sound.
    if (!holds()) return GONE;
    return count > 0 || isWhole ? count : NOT_YET;
  }

  #get(word: Word): number {
    return Number(Atomics.load(this.#words, word));
  }

  #set(word: Word, value: number): void {
    Atomics.store(this.#words, word, BigInt(value));
    this.wakeAll();
  }

  wakeAll(): void {
    Atomics.add(this.changes, 0, 1);
    Atomics.notify(this.changes, 0);
  }
}
