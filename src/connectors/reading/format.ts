import type { OutputTag } from '../../core/output-tag.js';
import type { BoundedOption } from '../iterables.js';

/** A record that could not be read. */
export interface BadRecord {
  readonly file: string;
  /** The line on which it starts, from 1. */
  readonly line: number;
  readonly text: string;
  /** What is wrong with it. */
  readonly error: string;
}

export type OnBadRecord = 'fail' | 'skip' | OutputTag<BadRecord>;

export interface ParseOption<Value, T> {
  /** Turns what was read into the record. What it throws makes a bad record. */
  parse?(value: Value): T;
}

export interface ReadOptions extends BoundedOption {
  /** For files with no byte order mark: any label that the web knows. UTF-8 by default. */
  readonly encoding?: string;
  /** Bytes that are not in the encoding make a bad record, or with `'replace'` become U+FFFD. */
  readonly invalidBytes?: 'fail' | 'replace';
  /** Whether to unpack the input. By default, files whose names end in `.gz` are. */
  readonly gzip?: boolean;
  /** `'fail'` by default. Records that are skipped or sent to a tag are counted in `badRecords`. */
  readonly onBadRecord?: OnBadRecord;
}

/** What `BlockParser.next` returns for a row that gives no record, but that checkpoints count as one. */
export const NOTHING = Symbol('no record');

/** What `BlockParser.next` returns when its block has no more records. */
export const END = Symbol('end of block');

/** A block, and where it stands in its file. Every file has a last block, which may be empty. */
export interface RawBlock {
  readonly first: boolean;
  readonly last: boolean;
  /** @internal */
  readonly bytes: Buffer;
}

/** One subtask's way to cut one file into blocks and turn them into records. */
export interface BlockParser {
  /**
   * `bytes` start at a record, or at the file's start if `first`, and more may follow them. Returns
   * the position after the last record that is sure to be whole, or 0 if there is none.
   * @internal
   */
  lastBoundary(bytes: Buffer, first: boolean): number;
  /** Given the file's first block before any is loaded, whichever subtask claims that one. */
  readHead?(text: string): void;
  load(text: string, block: RawBlock): void;
  /** The next record, or `END`. Throws if that record is bad, and can then go on to the next. */
  next(): unknown;
  /** Where the record last returned or refused starts and ends in the block's text. */
  span(): readonly [start: number, end: number];
}

export interface Format<Options = unknown> {
  /** The method of the environment that reads it. */
  readonly name: string;
  /** The names of its own options. */
  readonly options: readonly string[];
  /** Completes "this ... is over the limit", and suggests why. */
  readonly tooLong: readonly [record: string, question: string];
  /** Checks the options. The function that it gives is called once for each file, with the source's `SharedHeaders`. */
  parsers(options: Options): (headers: SharedArrayBuffer) => BlockParser;
}

/** A fault after which nothing in the file can be trusted, so `onBadRecord` does not apply. */
export class FormatError extends Error {
  /** `before` is the block's text up to the fault. */
  constructor(
    message: string,
    readonly before = '',
  ) {
    super(message);
  }
}

/** A bad record that may have run on over good ones, so it must not be skipped unseen. */
export class RunOnError extends SyntaxError {}
