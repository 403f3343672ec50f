import { detach } from '../../core/detach.js';
import { InputError, messageOf } from '../../core/errors.js';
import type { OutputTag } from '../../core/output-tag.js';
import type { Host } from '../../operators/host.js';
import { isDamaged, NOT_IN_ENCODING, presentable } from './decode-block.js';
import type { Block } from './file-blocks.js';
import { type BadRecord, FormatError, type OnBadRecord, RunOnError } from './format.js';
import { countLineBreaks } from './line-breaks.js';

export interface BadRecordOutlet extends Pick<Host, 'counter'> {
  readonly policy: OnBadRecord;
  emitTo(tag: OutputTag, record: BadRecord): void;
}

/** Deals with the bad records of one block, which must come in order. */
export class BadRecords {
  readonly #outlet: BadRecordOutlet;
  readonly #block: Block;
  readonly #text: string;
  #line: number | undefined;
  #countedTo = 0;

  constructor(outlet: BadRecordOutlet, block: Block, text: string) {
    this.#outlet = outlet;
    this.#block = block;
    this.#text = text;
  }

  /** Whether the parser's current record holds bytes that are not text. */
  isDamaged(): boolean {
    return isDamaged(this.#text.slice(...this.#block.parser.span()));
  }

  /** Fails the job for the parser's current record, or counts it and perhaps passes it on. */
  report(cause?: unknown): void {
    const runsOn = cause instanceof RunOnError;
    const isFatal = cause instanceof FormatError || (runsOn && this.#outlet.policy === 'skip');
    const policy = isFatal ? 'fail' : this.#outlet.policy;
    if (policy !== 'fail') this.#outlet.counter('badRecords').add();
    if (policy === 'skip') return;

    const file = this.#block.fileName;
    const [start, end] = this.#block.parser.span();
    const text = this.#text.slice(start, end);
    const line = this.#lineAt(start);
    const error = isDamaged(text) ? NOT_IN_ENCODING : messageOf(cause);
    if (cause instanceof FormatError) throw new InputError(error, file, line);
    if (policy === 'fail') {
      const advice = runsOn
        ? 'The row runs on over later lines, which may be good rows. Mend it, or set onBadRecord to an output tag, which gets all of its text.'
        : 'To go on past bad records, set onBadRecord.';
      throw new InputError(`${error.replace(/(?<![.?!])$/, '.')} ${advice}`, file, line, { cause });
    }
    this.#outlet.emitTo(policy, { file, line, text: detach(presentable(text)), error });
  }

  #lineAt(position: number): number {
    this.#line ??= this.#block.firstLine();
    this.#line += countLineBreaks(this.#text.slice(this.#countedTo, position));
    this.#countedTo = position;
    return this.#line;
  }
}
