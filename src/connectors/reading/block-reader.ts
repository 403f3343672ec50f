import {
  type BlockPlan,
  chunksStarted,
  FileCursor,
  isGzipped,
  takeFreshFile,
} from './block-plan.js';
import { type Block, FileBlocks, type ReaderSetup } from './file-blocks.js';
import { Turnstile } from './turnstile.js';

/** One subtask's share of the input. It has one file open at a time. */
export class BlockReader {
  readonly #plan: BlockPlan;
  readonly #setup: ReaderSetup;
  readonly #turnstile: Turnstile | undefined;
  /** Claimed, but waiting for its turn. */
  #early: Block | undefined;
  #current: FileBlocks | undefined;
  #nextToJoin: number;
  /** If repeatable, how many blocks those before the current one hold. */
  #blocksBefore: number;

  constructor(plan: BlockPlan, setup: ReaderSetup) {
    // With claims of its own, a subtask cuts every block, and can keep just those that fall to it.
    this.#plan = plan.repeatable ? { ...plan, claims: plan.claims.slice(0) } : plan;
    this.#setup = setup;
    if (plan.ordered && plan.repeatable)
      this.#turnstile = new Turnstile(chunksStarted(plan), setup.flow.wake);
    this.#nextToJoin = plan.checkpoints?.before.firstFile ?? 0;
    this.#blocksBefore = plan.checkpoints?.before.blocksBefore ?? 0;
  }

  /** Claims a block. After 'not yet' the subtask is woken; 'done' means that all are claimed. */
  next(): Block | 'not yet' | 'done' {
    const block = this.#early ?? this.#claim();
    if (typeof block === 'string' || this.#turnstile === undefined) return block;
    this.#early = this.#turnstile.enter(block.turn) ? undefined : block;
    return this.#early ? 'not yet' : block;
  }

  #claim(): Block | 'not yet' | 'done' {
    const plan = this.#plan;
    if (this.#setup.subtaskIndex >= plan.readers) return 'done';
    for (;;) {
      const block = this.#current?.claim() ?? 'done';
      if (block === 'not yet') return block;
      if (block !== 'done') {
        const owner = (this.#blocksBefore + block.index) % plan.readers;
        if (block.last) this.#blocksBefore += block.after.index;
        if (!plan.repeatable || owner === this.#setup.subtaskIndex) return block;
        this.#setup.flow.wake();
        return 'not yet';
      }
      this.close();
      const fileIndex = this.#nextFile();
      if (fileIndex === undefined) return 'done';
      this.#current = new FileBlocks(plan, fileIndex, this.#setup);
    }
  }

  close(): void {
    this.#current?.close();
    this.#current = undefined;
  }

  /** Where order is free: files that nobody has begun, and then those worth helping with. */
  #nextFile(): number | undefined {
    const plan = this.#plan;
    const inTurn = plan.ordered || plan.repeatable;
    for (let fresh; !inTurn && (fresh = takeFreshFile(plan)) !== undefined;) {
      if (!new FileCursor(plan, fresh).finished) return fresh;
    }
    while (this.#nextToJoin < plan.files.length) {
      const fileIndex = this.#nextToJoin++;
      const file = plan.files[fileIndex];
      const joins = inTurn || file.sizeBytes > plan.blockBytes || isGzipped(file, plan);
      if (!joins) continue;
      const cursor = new FileCursor(plan, fileIndex);
      if (!cursor.finished) return fileIndex;
      this.#blocksBefore += cursor.blocks;
    }
    return undefined;
  }
}
