import { Attention, NO_TIME, type Push, Signal, type Time } from '../../core/flow.js';
import { specialise } from '../../core/specialise.js';
import type { Host } from '../../operators/host.js';
import type { Source } from '../../operators/operator.js';
import { sideEmitter } from '../../operators/user-context.js';
import { type BadRecordOutlet, BadRecords, type OnBadRecord } from './bad-records.js';
import type { BlockPlan } from './block-plan.js';
import { BlockReader } from './block-reader.js';
import { decodeBlock } from './decode-block.js';
import { type Block, locate } from './file-blocks.js';
import { type BlockParser, END, type Format } from './format.js';
import { BlockLog, type ReaderNote, takenFrom } from './progress.js';

/** A block whose records are being pushed. */
interface OpenBlock {
  readonly block: Block;
  readonly bad: BadRecords;
  readonly damaged: boolean;
  /** How many of its records, good or bad, have been dealt with. */
  taken: number;
  ended: boolean;
}

function pushKernel(push: Push, time: Time, attention: Int32Array, end: symbol) {
  return (open: OpenBlock, budget: number): number => {
    const { bad, damaged } = open;
    const { parser } = open.block;
    let count = 0;
    do {
      let record: unknown;
      try {
        record = parser.next();
      } catch (error) {
        open.taken++;
        bad.report(error);
        continue;
      }
      if (typeof record === 'symbol' && record === end) {
        open.ended = true;
        break;
      }
      open.taken++;
      if (damaged && bad.isDamaged()) bad.report();
      else {
        push(record, time);
        count++;
      }
    } while (count < budget && attention[Attention.EndTurn] === 0);
    return count;
  };
}

function passOver(parser: BlockParser, count: number): void {
  for (let i = 0; i < count; i++) {
    try {
      parser.next();
    } catch {
      // The run that first met this bad record has dealt with it.
    }
  }
}

/** Claims blocks and pushes their records, for any format. */
export class FileSource implements Source {
  done = false;
  readonly #host: Host;
  readonly #plan: BlockPlan;
  readonly #format: Format;
  readonly #outlet: BadRecordOutlet;
  readonly #pushRecords: ReturnType<typeof pushKernel>;
  readonly #log: BlockLog | undefined;
  #blocks: BlockReader | undefined;
  #open: OpenBlock | undefined;

  constructor(host: Host, format: Format, onBadRecord: OnBadRecord) {
    this.#host = host;
    this.#plan = host.shared as BlockPlan;
    this.#format = format;
    this.#outlet = { policy: onBadRecord, counter: host.counter, emitTo: sideEmitter(host) };
    this.#pushRecords = specialise(pushKernel)(host.out.push, NO_TIME, host.flow.attention, END);
    const { checkpoints, repeatable, readers } = this.#plan;
    const heard = checkpoints?.heard.subarray(host.subtaskIndex);
    this.#log = heard && new BlockLog(repeatable ? readers : 1, heard);
  }

  async open(): Promise<void> {
    const { subtaskIndex, flow } = this.#host;
    const format = this.#format;
    const newParser = await format.prepare();
    this.#blocks = new BlockReader(this.#plan, { subtaskIndex, flow, format, newParser });
  }

  get owesRecords(): boolean {
    return this.#plan.ordered && this.#open !== undefined;
  }

  poll(budget: number): number {
    const open = (this.#open ??= this.#openBlock());
    if (open === undefined) return 0;
    const count = this.#pushRecords(open, budget);
    if (open.ended) this.#finish(open.block);
    // There is more to read, so the subtask must not sleep.
    if (count === 0) this.#host.flow.wake();
    return count;
  }

  note(): ReaderNote | undefined {
    const open = this.#open;
    return this.#log?.note(
      open && { fileIndex: open.block.fileIndex, index: open.block.index, taken: open.taken },
    );
  }

  close(): void {
    this.#blocks?.close();
  }

  #finish({ fileIndex, after, turn }: Block): void {
    this.#open = undefined;
    this.#log?.add(fileIndex, after);
    if (this.#plan.ordered) this.#host.out.signal(Signal.ChunkEnd, turn);
  }

  #openBlock(): OpenBlock | undefined {
    const block = this.#blocks!.next();
    this.done = block === 'done';
    if (typeof block === 'string') return undefined;
    const { ordered, checkpoints } = this.#plan;
    if (ordered) this.#host.out.signal(Signal.ChunkStart, block.turn);
    const taken = checkpoints ? takenFrom(checkpoints.before, block.fileIndex, block.index) : 0;
    if (taken === Infinity) {
      this.#finish(block);
      this.#host.flow.wake();
      return undefined;
    }
    const { text, damaged } = decodeBlock(block.bytes, block.first);
    try {
      block.parser.load(text, block);
    } catch (error) {
      throw locate(error, block.fileName, block.firstLine);
    }
    passOver(block.parser, taken);
    const bad = new BadRecords(this.#outlet, block, text);
    return { block, bad, damaged, taken, ended: false };
  }
}
