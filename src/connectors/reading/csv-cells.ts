import { createRequire } from 'node:module';
import type Papa from 'papaparse';
import { type Dialect, LIFTED, liftQuoted } from './csv-rows.js';

type LineBreak = '\n' | '\r\n' | '\r';

/** To undouble its quotes, the parser takes some 70 times the memory of a cell. */
const LONG_TEXT = 1 << 18;

let papa: typeof Papa | undefined;

/** In pieces, so that a long cell takes little memory. */
function unescape(cell: string, escape = '"'): string {
  if (!cell.includes(escape)) return cell;
  const [pieces, escaped] =
    escape === '"' ? [/(?:[^"]|""){1,4096}/g, /"(")/g] : [/(?:[^\\]|\\.){1,4096}/gs, /\\(["\\])/g];
  return cell.replace(pieces, (piece) => piece.replace(escaped, '$1'));
}

/** Undefined if quotes are malformed. */
function parse(text: string, dialect: Dialect, newline: LineBreak): string[][] | undefined {
  const { delimiter, quote, escape, padded } = dialect;
  // The parser takes a quote after a space for text, and misreads an escaped backslash.
  const lifts = padded || (escape && text.includes(escape)) || text.length > LONG_TEXT;
  const { rest, quoted } = lifts ? liftQuoted(text, dialect) : { rest: text, quoted: [] };
  // Loaded on demand, as every thread of every job loads this module.
  papa ??= createRequire(import.meta.url)('papaparse') as typeof Papa;
  // `Papa.parse` would drop a U+FEFF that starts a block's first cell.
  const parser = new papa.Parser({ delimiter, newline, fastMode: quote === false });
  const { data, errors }: Papa.ParseResult<string[]> = parser.parse(rest, 0, false);
  if (errors.length > 0) return undefined;
  if (!lifts) return data;
  let taken = 0;
  let isSound = true;
  const restore = (cell: string): string => {
    if (cell === LIFTED) return unescape(quoted[taken++], escape);
    if (!padded) return cell;
    // A quote that opens a cell and is never closed.
    if (quote !== false && /^[ \t]+"/.test(cell)) isSound = false;
    return cell.trim();
  };
  const rows = data.map((cells) => cells.map(restore));
  return isSound && taken === quoted.length ? rows : undefined;
}

/** The cells of one row, or undefined if its quotes are malformed. */
export function cellsOfRow(row: string, dialect: Dialect): string[] | undefined {
  return parse(`${row}\n`, dialect, '\n')?.[0];
}

/** The cells of each row, or undefined if quotes are malformed or line breaks are of mixed kinds. */
export function cellsOfRows(text: string, dialect: Dialect): string[][] | undefined {
  let newline: LineBreak = '\n';
  if (text.includes('\r')) {
    if (!text.includes('\n')) newline = '\r';
    else if (/\r(?!\n)|(?<!\r)\n/.test(text)) return undefined;
    else newline = '\r\n';
  }
  const rows = parse(text, dialect, newline);
  // The parser sees an empty row after a final line break.
  if (text.endsWith(newline)) rows?.pop();
  return rows;
}

export const BACKSLASHES =
  "If a backslash escapes quotes, as in Spark's files, give { escape: '\\\\' }.";
export const NO_QUOTING = 'If quotes are only text in this file, give { quote: false }.';

/** What is wrong with a row whose quotes do not parse. */
export function malformedQuotes(row: string, { escape }: Dialect): string {
  const problem = 'a quoted cell in this row is not closed, or has text after its closing quote.';
  if (escape === undefined && row.includes('\\"')) {
    return `${problem} ${BACKSLASHES}`;
  }
  return `${problem} A quote inside a quoted cell must be ${escape ? 'escaped' : 'doubled'}. ${NO_QUOTING}`;
}
