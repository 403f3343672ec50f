import { SharedLock } from '../../core/shared-lock.js';
import { findFiles, type InputFile } from './find-files.js';

const MIN_BLOCK_BYTES = 4 * 1024;
// Decoded at two bytes a character, this stays under the 128 KB at which V8 gives a string pages
// of its own. Blocks of 256 KB took several times as long per byte to decode.
const MAX_BLOCK_BYTES = 60 * 1024;
// Not a multiple of the parallelism, so that a file is cut in the same places at any.
const BLOCKS_WANTED = 256;

// One slot of shared memory counts the files taken, and one follows for each file.
const SLOT_BYTES = 16;
const WORDS_PER_SLOT = SLOT_BYTES / Int32Array.BYTES_PER_ELEMENT;
const OFFSETS_PER_SLOT = SLOT_BYTES / Float64Array.BYTES_PER_ELEMENT;
const FILES_TAKEN = 0;
const LOCK_WORD = 0;
const BLOCK_WORD = 1;
const OFFSET = 1;

/** What all the subtasks of a file source share. */
export interface BlockPlan {
  readonly files: readonly InputFile[];
  readonly blockBytes: number;
  readonly claims: SharedArrayBuffer;
}

export async function planBlocks(patterns: readonly string[]): Promise<BlockPlan> {
  const files = await findFiles(patterns);
  const totalBytes = files.reduce((sum, file) => sum + file.sizeBytes, 0);
  const evenBytes = Math.ceil(totalBytes / BLOCKS_WANTED);
  return {
    files,
    blockBytes: Math.min(Math.max(evenBytes, MIN_BLOCK_BYTES), MAX_BLOCK_BYTES),
    claims: new SharedArrayBuffer((files.length + 1) * SLOT_BYTES),
  };
}

/** Takes a file that no subtask has begun. Returns its index, or undefined if none is left. */
export function takeFreshFile(plan: BlockPlan): number | undefined {
  const index = Atomics.add(new Int32Array(plan.claims), FILES_TAKEN, 1);
  return index < plan.files.length ? index : undefined;
}

/** The first block of a file that no subtask has claimed. Use it only while holding `lock`. */
export class FileCursor {
  readonly lock: SharedLock;
  readonly #words: Int32Array;
  readonly #offsets: Float64Array;

  constructor(plan: BlockPlan, fileIndex: number) {
    const start = (fileIndex + 1) * SLOT_BYTES;
    this.#words = new Int32Array(plan.claims, start, WORDS_PER_SLOT);
    this.#offsets = new Float64Array(plan.claims, start, OFFSETS_PER_SLOT);
    this.lock = new SharedLock(this.#words, LOCK_WORD);
  }

  get offset(): number {
    return this.#offsets[OFFSET];
  }

  /** Claims the block, now that its length is known, and returns its number. */
  claim(lengthBytes: number): number {
    this.#offsets[OFFSET] += lengthBytes;
    return this.#words[BLOCK_WORD]++;
  }
}
