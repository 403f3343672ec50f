import { cellsOfRow, cellsOfRows, MALFORMED_QUOTES, trimmed } from './csv-cells.js';
import {
  detectDelimiter,
  findFirstRow,
  type Head,
  type HeadOptions,
  isBlank,
  parseHead,
} from './csv-head.js';
import { RowWalker } from './csv-rows.js';
import { markLength } from './decode-block.js';
import { type BlockParser, type BlockPlace, END, RunOnError } from './format.js';
import { lastLineEnd } from './line-breaks.js';

const QUOTE = 0x22;

export interface RowOptions extends HeadOptions {
  readonly ragged?: boolean;
  readonly keepEmptyRows?: boolean;
}

/** Turns the cells of a row into a record. */
export type RowMaker = (cells: readonly string[]) => unknown;

export class CsvParser implements BlockParser {
  readonly #options: RowOptions;
  readonly #makerFor: (names: readonly string[]) => RowMaker;
  #delimiter: string | undefined;
  #head: Head = { delimiter: ',', names: [], width: 0, dataStart: Infinity };
  #make: RowMaker = () => {};
  /** A row of this many cells needs no closer look. */
  #usualWidth = -1;
  #rows: readonly (string[] | undefined)[] = [];
  #taken = 0;
  // Rows are located only when one needs a closer look.
  #walker = new RowWalker('', 0, ',');
  #located = 0;

  constructor(options: RowOptions, makerFor: (names: readonly string[]) => RowMaker) {
    this.#options = options;
    this.#makerFor = makerFor;
  }

  lastBoundary(bytes: Buffer, first: boolean): number {
    if (!first && !bytes.includes(QUOTE)) return lastLineEnd(bytes);
    const mark = first ? markLength(bytes) : 0;
    // One character for each byte. Quotes, delimiters and line breaks are the same in UTF-8.
    const text = bytes.toString('latin1', mark);
    let start = 0;
    if (first) {
      const found = findFirstRow(text, this.#options);
      if (!found?.rows.isWhole) return 0;
      start = found.rows.start;
      // Detection needs a row beyond the first, and must not see half of one.
      let sampleEnd = 0;
      while (found.rows.advance() && found.rows.isWhole) sampleEnd = found.rows.position;
      if (found.stated === undefined && sampleEnd === 0) return 0;
      this.#delimiter = found.stated ?? detectDelimiter(text.slice(0, sampleEnd), start);
    }
    const rows = new RowWalker(text, start, this.#delimiter!);
    let boundary = 0;
    while (rows.advance() && rows.isWhole) boundary = mark + rows.position;
    return boundary;
  }

  readHead(text: string): void {
    const found = findFirstRow(text, this.#options);
    if (found === undefined) return;
    const { start } = found.rows;
    this.#delimiter ??= found.stated ?? detectDelimiter(text, start);
    const head = (this.#head = parseHead(text, start, this.#delimiter, this.#options));
    this.#make = this.#makerFor(head.names);
    // With one column, a blank line has the usual width too.
    if (head.width === head.names.length && head.width > 1) this.#usualWidth = head.width;
  }

  load(text: string, { first }: BlockPlace): void {
    const { delimiter, dataStart } = this.#head;
    const start = first ? Math.min(dataStart, text.length) : 0;
    this.#rows = cellsOfRows(text.slice(start), delimiter) ?? rowByRow(text, start, delimiter);
    if (this.#options.trim) this.#rows = this.#rows.map((cells) => cells && trimmed(cells));
    this.#walker = new RowWalker(text, start, delimiter);
    this.#taken = this.#located = 0;
  }

  next(): unknown {
    const rows = this.#rows;
    while (this.#taken < rows.length) {
      const cells = rows[this.#taken++];
      if (cells === undefined) throw this.#malformed();
      if (cells.length === this.#usualWidth && cells.some(isFilled)) return this.#make(cells);
      if (!this.#isSkipped(cells)) return this.#make(this.#fitted(cells));
    }
    return END;
  }

  span(): [number, number] {
    for (; this.#located < this.#taken; this.#located++) this.#walker.advance();
    return [this.#walker.start, this.#walker.end];
  }

  #malformed(): SyntaxError {
    this.span();
    const runsOn = /[\r\n]/.test(this.#walker.row.trimEnd());
    return new (runsOn ? RunOnError : SyntaxError)(MALFORMED_QUOTES);
  }

  #isSkipped(cells: readonly string[]): boolean {
    const { delimiter, width } = this.#head;
    if (this.#options.keepEmptyRows && cells.length === width) return false;
    if (cells.some((cell) => cell.trim() !== '')) return false;
    // Only the text tells a quoted empty cell from nothing at all.
    this.span();
    return isBlank(this.#walker.row, delimiter);
  }

  #fitted(cells: string[]): string[] {
    const { names, width } = this.#head;
    const surplus = cells.length > names.length && cells.slice(names.length).some(isFilled);
    const fits = cells.length >= names.length && cells.length <= width;
    if (!surplus && (fits || this.#options.ragged)) {
      while (cells.length < names.length) cells.push('');
      return cells;
    }
    const remedy = surplus
      ? 'Quote cells that hold the delimiter, or name every column with columns and give ragged.'
      : 'Give { ragged: true } if rows may differ in their empty cells at the end.';
    throw new SyntaxError(
      `this row has ${counted(cells.length, 'cell')}, but the header has ` +
        `${counted(names.length, 'column')}. ${remedy} ` +
        'If a title stands above the header, give skipLines.',
    );
  }
}

const isFilled = (cell: string): boolean => cell.length > 0;

const counted = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Slower than parsing a block whole, but a malformed row cannot swallow those after it. */
function rowByRow(text: string, start: number, delimiter: string): (string[] | undefined)[] {
  const rows = [];
  for (const walker = new RowWalker(text, start, delimiter); walker.advance();) {
    rows.push(cellsOfRow(walker.row, delimiter));
  }
  return rows;
}
