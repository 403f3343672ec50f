import { Attention, NO_TIME, type Push, Signal, type Time } from '../../core/flow.js';
import { isThenable, promiseError } from '../../core/promises.js';
import { specialise } from '../../core/specialise.js';
import type { Host } from '../../operators/host.js';
import type { Source } from '../../operators/operator.js';
import { sideEmitter } from '../../operators/user-context.js';
import { type BadRecordOutlet, BadRecords } from './bad-records.js';
import type { BlockPlan } from './block-plan.js';
import { BlockReader } from './block-reader.js';
import { decodeBlock } from './decode-block.js';
import { type Block, locate, type ReaderSetup } from './file-blocks.js';
import { type BlockParser, END, FormatError, type OnBadRecord } from './format.js';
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

/** What a reader's format and options come to. */
export interface Reading extends Pick<ReaderSetup, 'tooLong' | 'newParser'> {
  readonly name: string;
  readonly parse: ((value: never) => unknown) | undefined;
  readonly onBadRecord: OnBadRecord;
}

type Parse = ((value: unknown) => unknown) | false;

function pushKernel(push: Push, parse: Parse, time: Time, attention: Int32Array, end: symbol) {
  return (open: OpenBlock, budget: number): number => {
    const { bad, damaged } = open;
    const { parser } = open.block;
    let count = 0;
    do {
      let record: unknown;
      open.taken++;
      try {
        record = parser.next();
        if (typeof record === 'symbol') {
          if (record !== end) continue;
          open.ended = true;
          break;
        }
        if (damaged && bad.isDamaged()) throw new SyntaxError();
        if (parse !== false) record = parse(record);
      } catch (error) {
        bad.report(error);
        continue;
      }
      push(record, time);
      count++;
    } while (count < budget && attention[Attention.EndTurn] === 0);
    return count;
  };
}

/** An async `parse` is the job's fault and not the record's, so it must not be skipped as one. */
function checkedParse({ parse, name }: Reading): Parse {
  if (parse === undefined) return false;
  return (value) => {
    const record = parse(value as never);
    if (isThenable(record)) throw new FormatError(promiseError(record, `${name}'s parse`).message);
    return record;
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
  readonly #outlet: BadRecordOutlet;
  readonly #pushRecords: ReturnType<typeof pushKernel>;
  readonly #log: BlockLog | undefined;
  readonly #blocks: BlockReader;
  #open: OpenBlock | undefined;

  constructor(host: Host, reading: Reading) {
    this.#host = host;
    this.#plan = host.shared as BlockPlan;
    const { subtaskIndex, flow } = host;
    this.#blocks = new BlockReader(this.#plan, { ...reading, subtaskIndex, flow });
    this.#outlet = {
      policy: reading.onBadRecord,
      counter: host.counter,
      emitTo: sideEmitter(host),
    };
    this.#pushRecords = specialise(pushKernel)(
      host.out.push,
      checkedParse(reading),
      NO_TIME,
      flow.attention,
      END,
    );
    const { checkpoints, repeatable, readers } = this.#plan;
    const heard = checkpoints?.heard.subarray(subtaskIndex);
    this.#log = heard && new BlockLog(repeatable ? readers : 1, heard);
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
    this.#blocks.close();
  }

  #finish({ fileIndex, after, turn }: Block): void {
    this.#open = undefined;
    this.#log?.add(fileIndex, after);
    if (this.#plan.ordered) this.#host.out.signal(Signal.ChunkEnd, turn);
  }

  #openBlock(): OpenBlock | undefined {
    const block = this.#blocks.next();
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
    const { text, damaged } = decodeBlock(block.bytes, block.first, this.#plan.replaces);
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
