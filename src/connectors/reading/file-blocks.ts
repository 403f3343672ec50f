import { InputError } from '../../core/errors.js';
import type { Flow } from '../../core/flow.js';
import { BlockCutter, type ByteSource, type Cut, MAX_RECORD_BYTES } from './block-cutter.js';
import { type BlockPlan, FileCursor } from './block-plan.js';
import { decodeBlock } from './decode-block.js';
import { FileBytes } from './file-bytes.js';
import { type BlockParser, type RawBlock, type Format, FormatError } from './format.js';
import { countLineBreaks } from './line-breaks.js';
import { openBytes } from './open-bytes.js';
import type { SeekPoint } from './progress.js';

const COUNTING_BYTES = 64 * 1024;

/** Whole records from one file. Good until its reader is next called. */
export interface Block extends RawBlock {
  /** `fileIndex`, then `index`, give the block's place in the input, at any parallelism. */
  readonly fileIndex: number;
  readonly index: number;
  /** Counts the claims of all subtasks from 0. In input order if ordered or repeatable. */
  readonly turn: number;
  /** Where the file goes on. */
  readonly after: SeekPoint;
  readonly parser: BlockParser;
  readonly fileName: string;
  /** The number of the line on which the block starts. May have to read the file again. */
  firstLine(): number;
}

export interface ReaderSetup {
  readonly subtaskIndex: number;
  readonly flow: Flow;
  readonly tooLong: Format['tooLong'];
  readonly newParser: ReturnType<Format['parsers']>;
}

/** Gives a `FormatError` its file and line. Other errors stay as they are. */
export function locate(error: unknown, fileName: string, firstLine: () => number): unknown {
  if (!(error instanceof FormatError)) return error;
  return new InputError(error.message, fileName, firstLine() + countLineBreaks(error.before));
}

/** One subtask's hold on one file. */
export class FileBlocks {
  readonly #fileIndex: number;
  readonly #name: string;
  readonly #setup: ReaderSetup;
  readonly #cursor: FileCursor;
  readonly #bytes: ByteSource;
  readonly #parser: BlockParser;
  readonly #cutter: BlockCutter;
  /** A stream's lines are counted as they pass; a plain file's only when a fault asks for them. */
  readonly #isStream: boolean;
  readonly #counted = { offset: 0, lines: 0 };
  readonly #replaces: boolean;
  #needsHead: boolean;

  constructor(plan: BlockPlan, fileIndex: number, setup: ReaderSetup) {
    const parser = setup.newParser(plan.headers);
    this.#fileIndex = fileIndex;
    this.#name = plan.files[fileIndex].name;
    this.#setup = setup;
    this.#cursor = new FileCursor(plan, fileIndex);
    this.#bytes = openBytes(plan, fileIndex, setup.subtaskIndex, setup.flow.wake);
    this.#isStream = !(this.#bytes instanceof FileBytes);
    this.#parser = parser;
    this.#needsHead = parser.readHead !== undefined;
    this.#replaces = plan.replaces;
    this.#cutter = new BlockCutter(this.#bytes, parser.lastBoundary.bind(parser), plan.blockBytes);
  }

  claim(): Block | 'not yet' | 'done' {
    const cursor = this.#cursor;
    if (cursor.finished) return 'done';
    if (this.#needsHead && this.#cut(0, () => 1) === 'not yet') return 'not yet';
    // The read happens under the lock. The next block starts where this one ends, so a subtask
    // that did not wait could only repeat the read, and hold a long record in memory again.
    cursor.lock.acquire(1, () => this.#setup.flow.attend());
    try {
      if (cursor.finished) return 'done';
      const { offset, lines } = cursor;
      const firstLine = (): number => 1 + (this.#isStream ? lines : this.#linesBefore(offset));
      const cut = this.#cut(offset, firstLine);
      if (cut === 'not yet') return cut;
      const { bytes, last } = cut;
      const lineCount = this.#isStream ? countLineBreaks(bytes.toString('latin1')) : 0;
      const [index, turn] = cursor.claim(bytes.length, lineCount, last);
      return {
        fileIndex: this.#fileIndex,
        fileName: this.#name,
        parser: this.#parser,
        first: offset === 0,
        last,
        index,
        turn,
        after: { index: index + 1, offset: cursor.offset, lines: cursor.lines, atEnd: last },
        bytes,
        firstLine,
      };
    } finally {
      cursor.lock.release();
    }
  }

  close(): void {
    this.#bytes.close();
  }

  #cut(offset: number, firstLine: () => number): Cut | 'not yet' {
    try {
      const cut = this.#cutter.cut(offset);
      if (cut === 'too long') {
        const [record, question] = this.#setup.tooLong;
        const limit = `${MAX_RECORD_BYTES / 2 ** 20} MB`;
        throw new FormatError(`this ${record} is over the limit of ${limit}. ${question}`);
      }
      if (cut === 'not yet' || offset > 0) return cut;
      if (this.#needsHead)
        this.#parser.readHead!(decodeBlock(cut.bytes, true, this.#replaces).text);
      this.#needsHead = false;
      return cut;
    } catch (error) {
      throw locate(error, this.#name, firstLine);
    }
  }

  /** Goes on from the last count, so any number of faults costs one more pass over the file. */
  #linesBefore(offset: number): number {
    const counted = this.#counted;
    const buffer = Buffer.allocUnsafe(COUNTING_BYTES);
    while (counted.offset < offset) {
      const wanted = offset - counted.offset;
      let count = this.#bytes.read(buffer.subarray(0, wanted), counted.offset);
      if (count === 0) break;
      // A CRLF must not be split, or it would count twice.
      if (count < wanted && count > 1 && buffer[count - 1] === 0x0d) count--;
      counted.lines += countLineBreaks(buffer.toString('latin1', 0, count));
      counted.offset += count;
    }
    return counted.lines;
  }
}
