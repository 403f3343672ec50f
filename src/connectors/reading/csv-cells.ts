import { createRequire } from 'node:module';
import type Papa from 'papaparse';

type LineBreak = '\n' | '\r\n' | '\r';

let papa: typeof Papa | undefined;

function parse(text: string, delimiter: string, newline: LineBreak): Papa.ParseResult<string[]> {
  // Loaded on demand, as every thread of every job loads this module.
  papa ??= createRequire(import.meta.url)('papaparse') as typeof Papa;
  // `Papa.parse` would drop a U+FEFF that starts a block's first cell.
  return new papa.Parser({ delimiter, newline, fastMode: false }).parse(text, 0, false);
}

/** The cells of one row, or undefined if its quotes are malformed. */
export function cellsOfRow(row: string, delimiter: string): string[] | undefined {
  const { data, errors } = parse(`${row}\n`, delimiter, '\n');
  return errors.length === 0 ? data[0] : undefined;
}

/** The cells of each row, or undefined if quotes are malformed or line breaks are of mixed kinds. */
export function cellsOfRows(text: string, delimiter: string): string[][] | undefined {
  let newline: LineBreak = '\n';
  if (text.includes('\r')) {
    if (!text.includes('\n')) newline = '\r';
    else if (/\r(?!\n)|(?<!\r)\n/.test(text)) return undefined;
    else newline = '\r\n';
  }
  const { data, errors } = parse(text, delimiter, newline);
  if (errors.length > 0) return undefined;
  // The parser sees an empty row after a final line break.
  if (text.endsWith(newline)) data.pop();
  return data;
}

/** Undefined if a space stands before a quote, which the parser then took as text. */
export function trimmed(cells: readonly string[]): string[] | undefined {
  return cells.some((cell) => /^\s+"/.test(cell)) ? undefined : cells.map((cell) => cell.trim());
}

export const MALFORMED_QUOTES =
  'a quoted cell in this row is not closed, or has text before its opening or after its closing quote. ' +
  'A quote inside a quoted cell must be doubled.';
