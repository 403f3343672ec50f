import { InputError } from '../../core/errors.js';
import { BlockCutter, type LastBoundary, MAX_RECORD_BYTES } from './block-cutter.js';
import { type BlockPlan, FileCursor, takeFreshFile } from './block-plan.js';
import { FileBytes } from './file-bytes.js';
import { lineEnds } from './line-breaks.js';

/** Whole records from one file. Good until its reader is next called. */
export interface Block {
  /** `fileIndex`, then `index`, give the block's place in the input, at any parallelism. */
  readonly fileIndex: number;
  readonly index: number;
  readonly bytes: Buffer;
  /** An error for the line that follows `linesBefore` lines of this block. Rereads the file. */
  fault(problem: string, linesBefore: number): InputError;
}

/**
 * One subtask's share of the input. It takes files that nobody has begun while there are any, and
 * then helps with those that are unfinished. It has one file open at a time.
 */
export class BlockReader {
  readonly #plan: BlockPlan;
  readonly #lastBoundary: LastBoundary;
  readonly #whileWaiting: () => void;
  #current: FileBlocks | undefined;
  #nextToHelp = 0;

  /** `whileWaiting` is called while another subtask holds this one up, and may throw. */
  constructor(plan: BlockPlan, lastBoundary: LastBoundary, whileWaiting: () => void) {
    this.#plan = plan;
    this.#lastBoundary = lastBoundary;
    this.#whileWaiting = whileWaiting;
  }

  /** Claims a block. Returns undefined once every block has been claimed by some subtask. */
  next(): Block | undefined {
    for (;;) {
      const block = this.#current?.claim(this.#whileWaiting);
      if (block !== undefined) return block;
      this.close();
      const fileIndex = takeFreshFile(this.#plan) ?? this.#fileToHelp();
      if (fileIndex === undefined) return undefined;
      this.#current = new FileBlocks(this.#plan, fileIndex, this.#lastBoundary);
    }
  }

  close(): void {
    this.#current?.close();
    this.#current = undefined;
  }

  #fileToHelp(): number | undefined {
    while (this.#nextToHelp < this.#plan.files.length) {
      const fileIndex = this.#nextToHelp++;
      if (isShared(this.#plan, fileIndex)) return fileIndex;
    }
    return undefined;
  }
}

/** A small file has one reader, who reads to its end: under /proc, sizes of 0 hide content. */
function isShared(plan: BlockPlan, fileIndex: number): boolean {
  return plan.files[fileIndex].sizeBytes > plan.blockBytes;
}

/** One subtask's hold on one file. */
class FileBlocks {
  readonly #fileIndex: number;
  readonly #name: string;
  readonly #cursor: FileCursor;
  readonly #bytes: FileBytes;
  readonly #newCutter: () => BlockCutter;
  readonly #cutter: BlockCutter;

  constructor(plan: BlockPlan, fileIndex: number, lastBoundary: LastBoundary) {
    const file = plan.files[fileIndex];
    this.#fileIndex = fileIndex;
    this.#name = file.name;
    this.#cursor = new FileCursor(plan, fileIndex);
    this.#bytes = new FileBytes(file, isShared(plan, fileIndex));
    this.#newCutter = () => new BlockCutter(this.#bytes, lastBoundary, plan.blockBytes);
    this.#cutter = this.#newCutter();
  }

  claim(whileWaiting: () => void): Block | undefined {
    // The read happens under the lock. The next block starts where this one ends, so a subtask
    // that did not wait could only repeat the read, and hold a long record in memory again.
    const cursor = this.#cursor;
    cursor.lock.acquire(1, whileWaiting);
    try {
      const offset = cursor.offset;
      const bytes = this.#cut(this.#cutter, offset);
      if (bytes.length === 0) return undefined;
      return {
        fileIndex: this.#fileIndex,
        index: cursor.claim(bytes.length),
        bytes,
        fault: (problem, linesBefore) => this.#fault(problem, offset, linesBefore),
      };
    } finally {
      cursor.lock.release();
    }
  }

  close(): void {
    this.#bytes.close();
  }

  #cut(cutter: BlockCutter, offset: number): Buffer {
    const bytes = cutter.cut(offset);
    if (bytes !== undefined) return bytes;
    const limit = `${MAX_RECORD_BYTES / 2 ** 20} MB`;
    throw this.#fault(`this line is over the limit of ${limit}. Is the file text?`, offset, 0);
  }

  #fault(problem: string, blockOffset: number, linesBefore: number): InputError {
    const cutter = this.#newCutter();
    let line = linesBefore + 1;
    for (let offset = 0; offset < blockOffset;) {
      const bytes = this.#cut(cutter, offset);
      if (bytes.length === 0) break;
      for (const ends = lineEnds(bytes); !ends.next().done;) line++;
      offset += bytes.length;
    }
    return new InputError(problem, this.#name, line);
  }
}
