/** The longest record, with its line break, that a file may hold. */
export const MAX_RECORD_BYTES = 256 * 1024 * 1024;

/** What `ByteSource.read` returns when the bytes have not come yet. The subtask is woken later. */
export const NOT_YET = -1;

/** Where a cutter gets its bytes. */
export interface ByteSource {
  /** Copies bytes from `position` on to the start of `target`. Returns how many: 0 at the end. */
  read(target: Buffer, position: number): number;
  /** For a pipe, whose records must not wait for a block to fill: whether it has gone quiet. */
  readonly quiet?: boolean;
  close(): void;
}

/** As `BlockParser.lastBoundary`. */
export type LastBoundary = (bytes: Buffer, first: boolean) => number;

export interface Cut {
  readonly bytes: Buffer;
  readonly last: boolean;
}

/**
 * Cuts bytes into blocks of whole records. Except in a pipe, where a block ends depends only on
 * where it starts and on the bytes, never on who reads it or how the reads fall. No byte is read
 * twice while offsets do not go back, so the source may be a stream.
 */
export class BlockCutter {
  readonly #source: ByteSource;
  readonly #lastBoundary: LastBoundary;
  readonly #blockBytes: number;
  #buffer: Buffer;
  /** The part of the buffer that holds the bytes from `#offset` on. */
  #held: Buffer;
  #offset = 0;
  /** How many bytes the block at `#offset` is looked for in. */
  #size: number;
  #cut: Cut | undefined;

  constructor(source: ByteSource, lastBoundary: LastBoundary, blockBytes: number) {
    this.#source = source;
    this.#lastBoundary = lastBoundary;
    this.#blockBytes = this.#size = blockBytes;
    this.#buffer = Buffer.allocUnsafe(blockBytes);
    this.#held = this.#buffer.subarray(0, 0);
  }

  /** The block that starts at `offset`, good until another is asked for. */
  cut(offset: number): Cut | 'not yet' | 'too long' {
    if (offset !== this.#offset) this.#moveTo(offset);
    while (this.#cut === undefined) {
      const lastRead = this.#fill();
      const bytes = this.#held.subarray(0, this.#size);
      if (lastRead === 0) return (this.#cut = { bytes, last: true });
      const full = lastRead !== NOT_YET;
      const end = full || this.#mayCutEarly() ? this.#lastBoundary(bytes, offset === 0) : 0;
      if (end > 0) this.#cut = { bytes: bytes.subarray(0, end), last: false };
      else if (!full) return 'not yet';
      else if (this.#size >= MAX_RECORD_BYTES) return 'too long';
      // Doubling keeps the cost of a long record linear.
      else this.#size = Math.min(2 * this.#size, MAX_RECORD_BYTES);
    }
    return this.#cut;
  }

  /** Searching a long record again as each piece of it arrives would take quadratic time. */
  #mayCutEarly(): boolean {
    const { quiet } = this.#source;
    return quiet !== undefined && (quiet || this.#size === this.#blockBytes);
  }

  #moveTo(offset: number): void {
    this.#held = this.#held.subarray(offset > this.#offset ? offset - this.#offset : Infinity);
    this.#offset = offset;
    this.#size = this.#blockBytes;
    this.#cut = undefined;
  }

  /** Reads until `#size` bytes are held. Returns 0 or `NOT_YET` if the source stops short. */
  #fill(): number {
    const size = this.#size;
    let filled = this.#held.length;
    if (filled >= size) return filled;
    // Room to spare costs nothing until it is written to, and saves most of the copying.
    if (size > this.#buffer.length) {
      this.#buffer = Buffer.allocUnsafe(Math.min(16 * size, MAX_RECORD_BYTES));
    }
    const buffer = this.#buffer;
    const inPlace =
      this.#held.buffer === buffer.buffer && this.#held.byteOffset === buffer.byteOffset;
    if (!inPlace) this.#held.copy(buffer);
    let count: number;
    do count = this.#source.read(buffer.subarray(filled, size), this.#offset + filled);
    while (count > 0 && (filled += count) < size);
    this.#held = buffer.subarray(0, filled);
    return count;
  }
}
