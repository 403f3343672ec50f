import { show } from '../../core/errors.js';
import { cellsOfRow, MALFORMED_QUOTES, trimmed } from './csv-cells.js';
import { RowWalker } from './csv-rows.js';
import { isDamaged, NOT_IN_ENCODING } from './decode-block.js';
import { FormatError } from './format.js';
import { LineWalker } from './line-breaks.js';

const DELIMITERS = ',;\t|';
const SAMPLE_ROWS = 20;
const SKIP_TITLE = 'If a title stands above the header, give skipLines.';

export interface HeadOptions {
  readonly delimiter?: string;
  readonly skipLines?: number;
  readonly header?: boolean;
  readonly trim?: boolean;
  readonly columns?: readonly string[];
}

/** What stands before the data of a CSV file. */
export interface Head {
  readonly delimiter: string;
  readonly names: readonly string[];
  /** How many cells a row has. Those beyond `names` have no name, and must be empty. */
  readonly width: number;
  readonly dataStart: number;
}

/** The first row that holds anything, and the delimiter if the options or the file state it. */
export function findFirstRow(
  text: string,
  options: HeadOptions,
): { rows: RowWalker; stated: string | undefined } | undefined {
  const lines = new LineWalker(text);
  for (let left = options.skipLines ?? 0; left > 0; left--) if (!lines.advance()) return undefined;
  let stated = options.delimiter;
  while (lines.advance()) {
    // Excel's way to state the delimiter.
    const hint = /^sep=([\t -~])$/i.exec(lines.line);
    if (hint !== null) stated ??= hint[1];
    else if (!isBlank(lines.line, stated ?? DELIMITERS)) {
      const rows = new RowWalker(text, lines.start, stated ?? DELIMITERS);
      rows.advance();
      return { rows, stated };
    }
  }
  return undefined;
}

/** Whether a row holds only delimiters, or only white space. */
export function isBlank(row: string, delimiters: string): boolean {
  if (row.trim() === '') return true;
  for (const character of row) if (!delimiters.includes(character)) return false;
  return true;
}

/** The delimiter that splits the first row, and of several the one that the next rows bear out. */
export function detectDelimiter(text: string, start: number): string {
  const fits = [...DELIMITERS].map((delimiter) => {
    const [width, ...rest] = sampleWidths(text, start, delimiter);
    return { delimiter, width, rest, score: rest.filter((other) => other === width).length };
  });
  const [best, second] = fits.filter(({ width }) => width > 1).sort((a, b) => b.score - a.score);
  if (best === undefined) {
    if (!fits.some(({ rest }) => rest.filter((width) => width > 1).length > rest.length / 2)) {
      return ',';
    }
    throw new FormatError(
      `this row has one cell, but those below seem to have more. ${SKIP_TITLE} ` +
        'If the file has one column, give delimiter.',
      text.slice(0, start),
    );
  }
  if (best.score !== second?.score) return best.delimiter;
  throw new FormatError(
    `both ${show(best.delimiter)} and ${show(second.delimiter)} could separate the cells. ` +
      `Give the option delimiter. ${SKIP_TITLE}`,
    text.slice(0, start),
  );
}

function sampleWidths(text: string, start: number, delimiter: string): number[] {
  const widths: number[] = [];
  const rows = new RowWalker(text, start, delimiter);
  while (widths.length <= SAMPLE_ROWS && rows.advance()) {
    if (!isBlank(rows.row, DELIMITERS)) widths.push(cellsOfRow(rows.row, delimiter)?.length ?? 0);
  }
  return widths;
}

/** `start` is where the file's first row is. */
export function parseHead(
  text: string,
  start: number,
  delimiter: string,
  { header, columns, trim }: HeadOptions,
): Head {
  if (header === false) {
    return { delimiter, names: columns!, width: columns!.length, dataStart: start };
  }
  const rows = new RowWalker(text, start, delimiter);
  rows.advance();
  const dataStart = rows.position;
  const refuse = (problem: string): FormatError => new FormatError(problem, text.slice(0, start));
  if (isDamaged(rows.row)) throw refuse(NOT_IN_ENCODING);
  let cells = cellsOfRow(rows.row, delimiter);
  if (trim && cells !== undefined) cells = trimmed(cells);
  if (cells === undefined) throw refuse(`${MALFORMED_QUOTES} ${SKIP_TITLE}`);
  if (columns !== undefined) return { delimiter, names: columns, width: columns.length, dataStart };

  const padded = cells.find((name) => name !== name.trim());
  if (trim === undefined && padded !== undefined && !rows.row.includes(`"${padded}"`)) {
    throw refuse(
      `the column name ${show(padded)} has spaces around it. Give { trim: true } to remove ` +
        'spaces around all cells, or { trim: false } to keep them.',
    );
  }
  // Spreadsheets save the empty columns to the right of a table too.
  const names = cells.slice(0, cells.findLastIndex((name) => name !== '') + 1);
  const repeated = firstRepeated(names);
  if (repeated !== undefined) {
    throw refuse(
      `the header has a duplicate column name, ${show(repeated)}. ` +
        `Name the columns yourself with the option columns. ${SKIP_TITLE}`,
    );
  }
  if (names.length < cells.length) {
    while (rows.advance() && isBlank(rows.row, delimiter));
    if (cellsOfRow(rows.row, delimiter)?.slice(names.length).some(Boolean)) {
      throw refuse(`the header leaves a column unnamed. ${SKIP_TITLE} Otherwise give columns.`);
    }
  }
  return { delimiter, names, width: cells.length, dataStart };
}

export function firstRepeated(names: readonly string[]): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => seen.size === seen.add(name).size);
}
