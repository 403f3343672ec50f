/** What `BlockParser.next` returns when its block has no more records. */
export const END = Symbol('end of block');

/** Where a block stands in its file. Every file has a last block, which may be empty. */
export interface BlockPlace {
  readonly first: boolean;
  readonly last: boolean;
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
  load(text: string, place: BlockPlace): void;
  /** The next record, or `END`. Throws if that record is bad, and can then go on to the next. */
  next(): unknown;
  /** Where the record last returned or refused starts and ends in the block's text. */
  span(): readonly [start: number, end: number];
}

export interface Format {
  /** The method of the environment that reads it. */
  readonly name: string;
  /** The names of its own options. */
  readonly options: readonly string[];
  /** Completes "this ... is over the limit", and suggests why. */
  readonly tooLong: readonly [record: string, question: string];
  /** Loads what the format needs. The function that it gives is called once for each file. */
  prepare(): Promise<() => BlockParser>;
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
