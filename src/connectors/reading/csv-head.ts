import { show } from '../../core/errors.js';
import { cellsOfRow, malformedQuotes } from './csv-cells.js';
import { isBlank, SKIP_TITLE } from './csv-dialect.js';
import { type CsvOptions, firstRepeated } from './csv-options.js';
import { type Dialect, RowWalker } from './csv-rows.js';
import { isDamaged, NOT_IN_ENCODING } from './decode-block.js';
import { FormatError } from './format.js';

/** What stands before the data of a CSV file. */
export interface Head {
  /** The cells of the header as the file has them, or none. */
  readonly header: readonly string[];
  readonly names: readonly string[];
  /** How many cells a row has. Those beyond `names` have no name, and must be empty. */
  readonly width: number;
  readonly dataStart: number;
}

/** `start` is where the file's first row is. */
export function parseHead(
  text: string,
  start: number,
  dialect: Dialect,
  options: CsvOptions,
): Head {
  const { columns, trim } = options;
  if (options.header === false) {
    return { header: [], names: columns!, width: columns!.length, dataStart: start };
  }
  const rows = new RowWalker(text, start, dialect);
  rows.advance();
  const dataStart = rows.position;
  const refuse = (problem: string): FormatError => new FormatError(problem, text.slice(0, start));
  if (isDamaged(rows.row)) throw refuse(NOT_IN_ENCODING);
  let cells = cellsOfRow(rows.row, dialect);
  if (cells === undefined) throw refuse(`${malformedQuotes(rows.row, dialect)} ${SKIP_TITLE}`);
  if (trim) cells = cells.map((cell) => cell.trim());
  // Spreadsheets save the empty columns to the right of a table too.
  const header = cells.slice(0, cells.findLastIndex((name) => name !== '') + 1);
  if (columns !== undefined) return { header, names: columns, width: columns.length, dataStart };

  const unnamed = (): FormatError =>
    refuse(`the header leaves a column unnamed. ${SKIP_TITLE} Otherwise give columns.`);
  const repeated = firstRepeated(header);
  if (repeated === '') throw unnamed();
  if (repeated !== undefined) {
    throw refuse(
      `the header has a duplicate column name, ${show(repeated)}. ` +
        `Name the columns yourself with the option columns. ${SKIP_TITLE}`,
    );
  }
  if (header.length < cells.length) {
    while (rows.advance() && isBlank(rows.row, dialect.delimiter));
    if (cellsOfRow(rows.row, dialect)?.slice(header.length).some(Boolean)) throw unnamed();
  }
  return { header, names: header, width: cells.length, dataStart };
}
