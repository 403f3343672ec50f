import type { Host } from '../../operators/host.js';

/** Turns one subtask's records into text, a block at a time. */
export interface Formatter {
  /** Keeps no reference to the record. Returns roughly how many characters are waiting. */
  add(record: unknown): number;
  /** The waiting lines, each with its line break. */
  take(): string;
  /** What must stand above the first line, as far as is known yet. */
  header(): string;
}

/** What a subtask gives its formatter. One that only makes the header has none. */
export interface FormatterHost extends Pick<Host, 'counter'> {
  /** The headers that the sink's sources have read so far. */
  headersRead(): string[][];
}

export interface Format {
  /** The method that the user called. */
  readonly method: string;
  /** The sink's name in plans. */
  readonly name: string;
  /** For part files. */
  readonly extension: string;
  /** Makes memory in which the formatters of one sink agree with each other. */
  share?(saved: unknown): SharedArrayBuffer;
  /** What they have agreed so far, for `share` in a resumed run. */
  save?(shared: SharedArrayBuffer): unknown;
  open(shared: SharedArrayBuffer | undefined, host?: FormatterHost): Formatter | Promise<Formatter>;
}

export interface WriteOptions {
  /** Packs the output. By default, true for a path that ends in `.gz`. */
  readonly gzip?: boolean;
}
