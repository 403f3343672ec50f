import { SharedLock } from '../../core/shared-lock.js';
import type { CoordinatorSetup } from '../../operators/operator.js';
import { SharedHeaders } from '../shared-headers.js';
import { allocateWindows } from './byte-window.js';
import { allocateConvoy } from './convoy.js';
import type { InputFile } from './find-files.js';
import type { Progress, SeekPoint } from './progress.js';

const MIN_BLOCK_BYTES = 4 * 1024;
// Decoded at two bytes a character, this stays under the 128 KB at which V8 gives a string pages
// of its own. Blocks of 256 KB took several times as long per byte to decode.
const MAX_BLOCK_BYTES = 60 * 1024;
// What an ordered block turns into waits in a ring until the blocks before it have passed.
const MAX_ORDERED_BLOCK_BYTES = 16 * 1024;
// Not a multiple of the parallelism, so that a file is cut in the same places at any.
const BLOCKS_WANTED = 256;
const USUAL_GZIP_RATIO = 8;
/** A smaller file is unpacked sooner than it could be shared. */
const BIG_STREAM_BYTES = 256 * 1024;

// One slot of memory counts for the whole input, and one follows for each file.
const SLOT_BYTES = 32;
const enum InputWord {
  FilesTaken,
  BlocksClaimed,
  ChunksStarted,
}
const enum FileWord {
  Lock,
  Blocks,
  Finished,
}
const enum FileNumber {
  Offset = 2,
  Lines,
}

/** How the bytes of a file become UTF-8. */
export interface Decoding {
  /** Undefined leaves it to the file's name. */
  readonly gzip: boolean | undefined;
  /** Of files with no byte order mark. */
  readonly encoding: string;
  /** Invalid bytes become U+FFFD. */
  readonly replaces: boolean;
}

/** What all the subtasks of a file source share. */
export interface BlockPlan extends Decoding {
  readonly files: readonly InputFile[];
  readonly blockBytes: number;
  /** How many subtasks read. Any others have nothing to do. */
  readonly readers: number;
  /** Blocks are claimed in input order, and marked as chunks. */
  readonly ordered: boolean;
  /** Block k of the input goes to subtask k mod `readers`. */
  readonly repeatable: boolean;
  readonly claims: SharedArrayBuffer;
  /** By file, for `electFiller`. */
  readonly fillers: Int32Array;
  /** A `ByteWindow` for each reader, in case a big file is a stream. */
  readonly windows: SharedArrayBuffer | undefined;
  /** For a `Convoy`, as repeatable readers each go through the whole input. */
  readonly convoy: BigInt64Array | undefined;
  /** By file, shared: how many of its stored bytes have been read. For showing progress. */
  readonly readTo: Float64Array;
  /** `SharedHeaders`, from which sinks learn the order of columns. They find it by this name. */
  readonly headers: SharedArrayBuffer;
  readonly checkpoints?: ReaderCheckpoints;
}

export interface ReaderCheckpoints {
  /** What earlier runs have pushed. */
  readonly before: Progress;
  /** By subtask, the word for its `BlockLog`. */
  readonly heard: Int32Array;
}

export function isGzipped(file: InputFile, { gzip }: Decoding): boolean {
  return gzip ?? /\.t?gz$/i.test(file.name);
}

export const isWorthSharing = (file: InputFile): boolean => file.sizeBytes > BIG_STREAM_BYTES;

export function planBlocks(
  files: readonly InputFile[],
  decoding: Decoding,
  { parallelism, ordered, repeatable }: CoordinatorSetup,
): BlockPlan {
  const hasPipe = files.some((file) => file.pipe);
  const totalBytes = files.reduce(
    (sum, file) => sum + file.sizeBytes * (isGzipped(file, decoding) ? USUAL_GZIP_RATIO : 1),
    hasPipe ? Infinity : 0,
  );
  const evenBytes = Math.max(Math.ceil(totalBytes / BLOCKS_WANTED), MIN_BLOCK_BYTES);
  const readers = hasPipe ? 1 : parallelism;
  const shares = readers > 1 && files.some(isWorthSharing);
  return {
    ...decoding,
    files,
    blockBytes: Math.min(evenBytes, ordered ? MAX_ORDERED_BLOCK_BYTES : MAX_BLOCK_BYTES),
    readers,
    windows: shares ? allocateWindows(readers) : undefined,
    convoy: shares && repeatable ? allocateConvoy(readers) : undefined,
    ordered: Boolean(ordered),
    repeatable: Boolean(repeatable),
    readTo: new Float64Array(new SharedArrayBuffer(files.length * 8)),
    fillers: new Int32Array(new SharedArrayBuffer(files.length * 4)),
    claims: new SharedArrayBuffer((files.length + 1) * SLOT_BYTES),
    headers: SharedHeaders.allocate(),
  };
}

/** Moves the claims of a new plan past what earlier runs have finished. */
export function resumePlan(plan: BlockPlan, checkpoints: ReaderCheckpoints): BlockPlan {
  const { firstFile, files } = checkpoints.before;
  new Int32Array(plan.claims)[InputWord.FilesTaken] = firstFile;
  for (const [fileIndex, { start }] of files) new FileCursor(plan, fileIndex).seek(start);
  return { ...plan, checkpoints };
}

/** The word for a `Turnstile`. */
export function chunksStarted(plan: BlockPlan): Int32Array {
  return new Int32Array(plan.claims).subarray(InputWord.ChunksStarted);
}

/** Takes a file that no subtask has begun. Returns its index, or undefined if none is left. */
export function takeFreshFile(plan: BlockPlan): number | undefined {
  const index = Atomics.add(new Int32Array(plan.claims), InputWord.FilesTaken, 1);
  return index < plan.files.length ? index : undefined;
}

/** Whose `ByteWindow` holds the file: the first subtask that has asked. */
export function electFiller(plan: BlockPlan, fileIndex: number, subtaskIndex: number): number {
  const earlier = Atomics.compareExchange(plan.fillers, fileIndex, 0, subtaskIndex + 1);
  return earlier === 0 ? subtaskIndex : earlier - 1;
}

/** The first block of a file that no subtask has claimed. Hold `lock` for all but `finished`. */
export class FileCursor {
  readonly lock: SharedLock;
  readonly #input: Int32Array;
  readonly #words: Int32Array;
  readonly #numbers: Float64Array;

  constructor(plan: BlockPlan, fileIndex: number) {
    const start = (fileIndex + 1) * SLOT_BYTES;
    this.#input = new Int32Array(plan.claims);
    this.#words = new Int32Array(plan.claims, start);
    this.#numbers = new Float64Array(plan.claims, start);
    this.lock = new SharedLock(this.#words, FileWord.Lock);
  }

  get finished(): boolean {
    return Atomics.load(this.#words, FileWord.Finished) === 1;
  }

  get offset(): number {
    return this.#numbers[FileNumber.Offset];
  }

  /** The sum of the line counts given to `claim`. */
  get lines(): number {
    return this.#numbers[FileNumber.Lines];
  }

  /** How many blocks come before it. */
  get blocks(): number {
    return this.#words[FileWord.Blocks];
  }

  /** Only before any subtask starts. */
  seek({ index, offset, lines, atEnd }: SeekPoint): void {
    this.#words[FileWord.Blocks] = index;
    this.#words[FileWord.Finished] = Number(atEnd);
    this.#numbers[FileNumber.Offset] = offset;
    this.#numbers[FileNumber.Lines] = lines;
  }

  /** Claims the block. Returns its number in the file, and its number among all claims. */
  claim(lengthBytes: number, lines: number, last: boolean): [index: number, turn: number] {
    this.#numbers[FileNumber.Offset] += lengthBytes;
    this.#numbers[FileNumber.Lines] += lines;
    // Numbered before the file shows as finished, so that the next file's blocks come after.
    const turn = Atomics.add(this.#input, InputWord.BlocksClaimed, 1);
    if (last) Atomics.store(this.#words, FileWord.Finished, 1);
    return [this.#words[FileWord.Blocks]++, turn];
  }
}
