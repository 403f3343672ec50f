import { types } from 'node:util';
import type { stringify as Stringify } from 'csv-stringify/sync';
import { checkFlag, checkOptions, checkText } from '../../core/checks.js';
import { PlanError, show } from '../../core/errors.js';
import { SharedHeaders } from '../shared-headers.js';
import { inHeaderOrder } from './column-order.js';
import type { Format, Formatter, FormatterHost, WriteOptions } from './format.js';
import { isFormula } from './formulas.js';
import { exactJson } from './json.js';

export interface WriteCsvOptions extends WriteOptions {
  /** The fields to write, in order. By default, those of the first record. */
  readonly columns?: readonly string[];
  /** Whether the column names come first. By default they do, if there are any. */
  readonly header?: boolean;
  /** By default a comma, or a tab for a `.tsv` path. */
  readonly delimiter?: string;
  /** Puts `'` before text that a spreadsheet would run as a formula, and counts it in `escapedFormulas`. True by default. */
  readonly escapeFormulas?: boolean;
}

type Settings = WriteCsvOptions & { readonly delimiter: string };

/** Few, so that their cells are still in the cache, and die young. */
const BATCH_ROWS = 128;

class CsvFormatter implements Formatter {
  readonly #settings: Settings;
  /** The columns that subtasks have proposed. The first list stands. */
  readonly #shared: SharedHeaders;
  readonly #stringify: typeof Stringify;
  readonly #host: FormatterHost | undefined;
  /** Empty if the records are arrays and nothing names their cells. */
  #columns: readonly string[] | undefined;
  #places = new Map<string, number>();
  readonly #rows: string[][] = [];
  /** The rows before those. */
  #lines = '';
  #size = 0;

  constructor(
    settings: Settings,
    shared: SharedHeaders,
    stringify: typeof Stringify,
    host?: FormatterHost,
  ) {
    this.#host = host;
    this.#settings = settings;
    this.#shared = shared;
    this.#stringify = stringify;
  }

  add(record: unknown): number {
    const isArray = Array.isArray(record);
    if (!isArray && Object.prototype.toString.call(record) !== '[object Object]') {
      throw new TypeError(
        `writeCsv takes objects or arrays, but got ${show(record)}. Make one with map(), or use writeLines.`,
      );
    }
    const columns = this.#columns ?? this.#settle(isArray ? [] : Object.keys(record as object));
    const row = columns.map(() => '');
    if (isArray) this.#fillByIndex(row, record);
    else this.#fillByName(row, record as Record<string, unknown>);
    if (row.length === 0) throw new TypeError(`${show(record)} has no cells to write.`);
    if (this.#rows.push(row) === BATCH_ROWS) this.#finishRows();
    return (this.#size += row.length);
  }

  take(): string {
    this.#finishRows();
    const lines = this.#lines;
    this.#lines = '';
    this.#size = 0;
    return lines;
  }

  header(): string {
    const columns = this.#settings.columns ?? this.#shared.all[0] ?? [];
    if (this.#settings.header === false || columns.length === 0) return '';
    return this.#text([columns.map((name) => (this.#escapes(name) ? `'${name}` : name))]);
  }

  #finishRows(): void {
    if (this.#rows.length > 0) this.#lines += this.#text(this.#rows.splice(0));
  }

  #settle(fields: string[]): readonly string[] {
    const columns = this.#settings.columns ?? this.#offer(fields);
    if (columns.length === 0 && this.#settings.header) {
      throw new TypeError('The records have no field names for a header. List them in columns.');
    }
    this.#places = new Map(columns.map((name, index) => [name, index]));
    return (this.#columns = columns);
  }

  #offer(fields: string[]): readonly string[] {
    const ordered = inHeaderOrder(fields, this.#host!.headersRead());
    // The header is made many times, so its cells are counted here, by the subtask that names them.
    if (this.#shared.add(ordered) && this.#settings.header !== false) {
      for (const name of fields) this.#guard(name);
    }
    const [columns] = this.#shared.all;
    if (columns !== undefined) return columns;
    throw new RangeError("The first record's field names exceed 1 MB. List them in columns.");
  }

  #fillByIndex(row: string[], cells: readonly unknown[]): void {
    if (row.length > 0 && cells.length > row.length) throw this.#noColumn(`Cell ${row.length + 1}`);
    for (let i = 0; i < cells.length; i++) row[i] = this.#cell(cells[i], i);
  }

  #fillByName(row: string[], record: Record<string, unknown>): void {
    const columns = this.#columns!;
    const names = Object.keys(record);
    for (let i = 0; i < names.length; i++) {
      const name = names[i];
      const place = name === columns[i] ? i : this.#places.get(name);
      if (place === undefined) throw this.#noColumn(`The field ${show(name)}`);
      row[place] = this.#cell(record[name], name);
    }
  }

  #noColumn(what: string): TypeError {
    const origin = this.#settings.columns ? 'are' : 'came from the first record, and are';
    return new TypeError(
      `${what} has no column. The columns ${origin} ${JSON.stringify(this.#columns)}. ` +
        "List every field in writeCsv's columns option, or remove this one with map().",
    );
  }

  #cell(value: unknown, field: string | number): string {
    let text: string;
    if (typeof value === 'string') text = this.#guard(value);
    else if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean')
      text = `${value}`;
    else if (value === null || value === undefined) text = '';
    else if (types.isDate(value) && !Number.isNaN(value.getTime())) text = value.toISOString();
    else {
      const path = typeof field === 'number' ? `record[${field}]` : `record.${field}`;
      text = exactJson(value, 'Such a cell is written as JSON; make text of it with map().', path);
    }
    this.#size += text.length;
    return text;
  }

  #escapes(text: string): boolean {
    return this.#settings.escapeFormulas !== false && isFormula(text);
  }

  #guard(text: string): string {
    if (!this.#escapes(text)) return text;
    this.#host?.counter('escapedFormulas').add();
    return `'${text}`;
  }

  #text(rows: string[][]): string {
    // A row of one empty cell would otherwise be a blank line, which readers skip.
    const quoted_empty = rows.some((row) => row.length === 1 && row[0] === '') || undefined;
    return this.#stringify(rows, { delimiter: this.#settings.delimiter, quoted_empty });
  }
}

export function csvFormat(path: unknown, options: WriteCsvOptions): Format {
  const method = 'writeCsv';
  checkOptions(method, options, ['gzip', 'columns', 'header', 'delimiter', 'escapeFormulas']);
  checkFlag("writeCsv's header", options.header);
  checkFlag("writeCsv's escapeFormulas", options.escapeFormulas);
  if (options.columns !== undefined) checkColumns(options.columns);
  const { delimiter = /\.tsv(\.gz)?$/i.test(String(path)) ? '\t' : ',' } = options;
  if (/["\r\n]/.test(checkText("writeCsv's delimiter", delimiter))) {
    throw new PlanError("writeCsv's delimiter cannot hold a double quote or a line break.");
  }
  return {
    method,
    name: 'CSV',
    extension: delimiter === '\t' ? '.tsv' : '.csv',
    share(saved) {
      const shared = SharedHeaders.allocate();
      if (saved) new SharedHeaders(shared).add(saved as string[]);
      return shared;
    },
    save: (shared) => new SharedHeaders(shared).all[0],
    async open(shared, host) {
      const { stringify } = await import('csv-stringify/sync');
      return new CsvFormatter(
        { ...options, delimiter },
        new SharedHeaders(shared!),
        stringify,
        host,
      );
    },
  };
}

function checkColumns(columns: unknown): void {
  const names: unknown[] = Array.isArray(columns) ? columns : [];
  const distinct = new Set(names.filter((name) => typeof name === 'string'));
  if (names.length === 0 || distinct.size < names.length) {
    throw new PlanError(
      `writeCsv's columns must be an array of field names, each once, but is ${show(columns)}.`,
    );
  }
}
