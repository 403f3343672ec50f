import { show } from '../../core/errors.js';
import { BACKSLASHES, cellsOfRow, cellsOfRows, malformedQuotes, NO_QUOTING } from './csv-cells.js';
import { detectDialect, findFirstRow, isBlank, SKIP_TITLE } from './csv-dialect.js';
import { type Head, parseHead } from './csv-head.js';
import type { CsvOptions } from './csv-options.js';
import { type Dialect, RowWalker } from './csv-rows.js';
import { decodeBlock, markLength } from './decode-block.js';
import {
  type BlockParser,
  type RawBlock,
  END,
  FormatError,
  NOTHING,
  RunOnError,
} from './format.js';
import { countLineBreaks, lastLineEnd } from './line-breaks.js';

const QUOTE = 0x22;

/** Turns the cells of a row into a record. */
export type RowMaker = (cells: readonly string[]) => unknown;

/** `before` is the file's text above its header. */
type MakerFor = (names: readonly string[], before: string) => RowMaker;

export class CsvParser implements BlockParser {
  readonly #options: CsvOptions;
  readonly #makerFor: MakerFor;
  #dialect: Dialect | undefined;
  #head: Head = { header: [], names: [], width: 0, dataStart: Infinity };
  #make: RowMaker = () => {};
  /** A row of this many cells needs no closer look. */
  #usualWidth = -1;
  /** A quick test for a repeated header: whether a name starts with each character, modulo 128. */
  readonly #initials = new Uint8Array(128);
  #headerNames = new Set<string>();
  #rows: readonly (string[] | undefined)[] = [];
  #taken = 0;
  /** Some row of the block spans lines, and its quotes may have been meant as text. */
  #mayMerge = false;
  // Rows are located only when one needs a closer look.
  #walker = new RowWalker('', 0, { delimiter: ',' });
  #located = 0;

  constructor(options: CsvOptions, makerFor: MakerFor) {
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
      const firstEnd = found.rows.position;
      let sampleEnd = firstEnd;
      while (found.rows.advance() && found.rows.isWhole) sampleEnd = found.rows.position;
      if (found.stated === undefined && sampleEnd === firstEnd) return 0;
      const sample = decodeBlock(bytes.subarray(0, mark + sampleEnd), true, true).text;
      if (!findFirstRow(sample, this.#options)) return 0;
      this.#dialect = detectDialect(sample, this.#options);
    }
    const rows = new RowWalker(text, start, this.#dialect!);
    let boundary = 0;
    while (rows.advance() && rows.isWhole) boundary = mark + rows.position;
    return boundary;
  }

  readHead(text: string): void {
    const found = findFirstRow(text, this.#options);
    if (found === undefined) return;
    const { start } = found.rows;
    this.#dialect ??= detectDialect(text, this.#options);
    this.#head = parseHead(text, start, this.#dialect, this.#options);
    this.#make = this.#makerFor(this.#head.names, text.slice(0, start));
    if (this.#options.keepRepeatedHeaders) return;
    this.#headerNames = new Set(this.#head.header);
    for (const name of this.#headerNames) this.#initials[name.charCodeAt(0) & 127] = 1;
  }

  load(text: string, { first }: RawBlock): void {
    const { dataStart, names, width } = this.#head;
    const dialect = this.#dialect;
    // A file with no rows has none.
    if (dialect === undefined) return;
    const start = first ? Math.min(dataStart, text.length) : 0;
    const data = text.slice(start);
    this.#rows = cellsOfRows(data, dialect) ?? rowByRow(data, dialect);
    if (this.#options.trim)
      this.#rows = this.#rows.map((cells) => cells?.map((cell) => cell.trim()));
    this.#walker = new RowWalker(text, start, dialect);
    this.#taken = this.#located = 0;
    // Text holds commas and semicolons too often for its lines to be told from rows.
    const mayBePlain =
      dialect.quote === undefined && '\t|'.includes(dialect.delimiter) && width > 1;
    this.#mayMerge =
      mayBePlain &&
      data.includes('"') &&
      countLineBreaks(data.slice(0, data.endsWith('\r\n') ? -2 : -1)) >= this.#rows.length;
    // With one column, a blank line has the usual width too.
    this.#usualWidth = width === names.length && width > 1 && !this.#mayMerge ? width : -1;
  }

  next(): unknown {
    const rows = this.#rows;
    while (this.#taken < rows.length) {
      const cells = rows[this.#taken++];
      if (cells === undefined) throw this.#malformed();
      const isUsual = cells.length === this.#usualWidth && cells.some(isFilled);
      if (isUsual && !this.#isName(cells[cells.length - 1])) return this.#make(cells);
      if (this.#isSkipped(cells)) continue;
      if (this.#mayMerge) this.#refuseMerged();
      return this.#isHeader(cells) ? NOTHING : this.#make(this.#fitted(cells));
    }
    return END;
  }

  span(): [number, number] {
    for (; this.#located < this.#taken; this.#located++) this.#walker.advance();
    return [this.#walker.start, this.#walker.end];
  }

  get #row(): string {
    this.span();
    return this.#walker.row;
  }

  #malformed(): SyntaxError {
    const runsOn = /[\r\n]/.test(this.#row.trimEnd());
    return new (runsOn ? RunOnError : SyntaxError)(malformedQuotes(this.#row, this.#dialect!));
  }

  #refuseMerged(): void {
    const lines = this.#row.split(/[\r\n]+/);
    const isRow = (line: string): boolean =>
      line.split(this.#dialect!.delimiter).length === this.#head.width;
    if (lines.length === 1 || !lines.every(isRow)) return;
    throw new FormatError(
      `a pair of quotes joins ${lines.length} lines here, each of which could be a row. ${NO_QUOTING} If they are one row, give { quote: true }.`,
    );
  }

  #isSkipped(cells: readonly string[]): boolean {
    if (this.#options.keepEmptyRows && cells.length === this.#head.width) return false;
    // Only the text tells a quoted empty cell from nothing at all.
    return (
      cells.every((cell) => cell.trim() === '') && isBlank(this.#row, this.#dialect!.delimiter)
    );
  }

  #isName(cell: string): boolean {
    return (
      cell !== '' && this.#initials[cell.charCodeAt(0) & 127] === 1 && this.#headerNames.has(cell)
    );
  }

  /** Whether the row starts another file that was joined to this one. */
  #isHeader(given: readonly string[]): boolean {
    const { header } = this.#head;
    const isMarked = given[0].startsWith('\ufeff');
    const cells = (isMarked && cellsOfRow(this.#row.slice(1), this.#dialect!)) || given;
    const isName = (cell: string, index: number): boolean =>
      index < header.length ? this.#headerNames.has(cell) : cell === '';
    if (this.#headerNames.size === 0 || cells.length < header.length || !cells.every(isName))
      return false;
    if (header.some((name, index) => name !== cells[index])) {
      if (!header.every((name) => cells.includes(name))) return false;
      throw new FormatError(
        'this row is the header in another order, as if files that differ were joined. Read them apart. If it is data, give { keepRepeatedHeaders: true }.',
      );
    }
    if (header.length > 1 || isMarked || this.#options.keepRepeatedHeaders === false) return true;
    throw new FormatError(
      `${show(header[0])} could be data, or the header of another file that was joined to this one. Give keepRepeatedHeaders: true for the one, or false for the other.`,
    );
  }

  #fitted(cells: string[]): string[] {
    const { names, width } = this.#head;
    const surplus = cells.length > names.length && cells.slice(names.length).some(isFilled);
    const fits = cells.length >= names.length && cells.length <= width;
    if (!surplus && (fits || this.#options.ragged)) {
      while (cells.length < names.length) cells.push('');
      return cells;
    }
    let remedy = surplus
      ? 'Quote cells that hold the delimiter, or name every column with columns and give ragged.'
      : 'Give { ragged: true } if rows may differ in their empty cells at the end.';
    const { quote, escape, padded, delimiter } = this.#dialect!;
    if (quote !== false && this.#row.includes('"')) {
      if (surplus && !padded && this.#row.includes(`${delimiter} "`))
        remedy = 'If a space may stand before a quoted cell, give { trim: true }.';
      else if (escape === undefined && this.#row.includes('\\"')) remedy = BACKSLASHES;
      else if (!surplus) remedy += ` ${NO_QUOTING}`;
    }
    throw new SyntaxError(
      `this row has ${counted(cells.length, 'cell')}, but the header has ` +
        `${counted(names.length, 'column')}. ${remedy} ${SKIP_TITLE}`,
    );
  }
}

const isFilled = (cell: string): boolean => cell.length > 0;

const counted = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Slower than parsing a block whole, but a malformed row cannot swallow those after it. */
function rowByRow(text: string, dialect: Dialect): (string[] | undefined)[] {
  const rows = [];
  for (const walker = new RowWalker(text, 0, dialect); walker.advance();) {
    rows.push(cellsOfRow(walker.row, dialect));
  }
  return rows;
}
