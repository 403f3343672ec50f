import { show } from '../../core/errors.js';
import type { CsvOptions } from './csv-options.js';
import { type Dialect, liftQuoted, RowWalker } from './csv-rows.js';
import { FormatError } from './format.js';
import { LineWalker } from './line-breaks.js';

const DELIMITERS = ',;\t|';
const SAMPLE_ROWS = 20;
export const SKIP_TITLE = 'If a title stands above the header, give skipLines.';

/** The first row that holds anything, and the delimiter if the options or the file state it. */
export function findFirstRow(
  text: string,
  options: CsvOptions,
): { rows: RowWalker; stated: string | undefined } | undefined {
  const lines = new LineWalker(text);
  for (let left = options.skipLines ?? 0; left > 0; left--) if (!lines.advance()) return undefined;
  let stated = options.delimiter;
  while (lines.advance()) {
    // Excel's way to state the delimiter.
    const hint = /^sep=([\t -~])$/i.exec(lines.line);
    if (hint !== null) stated ??= hint[1];
    else if (!isBlank(lines.line, stated ?? DELIMITERS)) {
      const rows = new RowWalker(text, lines.start, loosely(stated, options));
      rows.advance();
      return { rows, stated };
    }
  }
  return undefined;
}

/** Takes every quote for an opening one that could be. */
function loosely(delimiter: string | undefined, { quote, escape, trim }: CsvOptions): Dialect {
  return { delimiter: delimiter ?? DELIMITERS, quote, escape, padded: trim !== false };
}

/** Whether a row holds only delimiters, or only white space. */
export function isBlank(row: string, delimiters: string): boolean {
  if (row.trim() === '') return true;
  for (const character of row) if (!delimiters.includes(character)) return false;
  return true;
}

/** How the first rows come out under one delimiter. */
interface Fit {
  readonly delimiter: string;
  /** The cells of the first row, and of those below it, with nothing between their quotes. */
  readonly first: readonly string[];
  readonly below: readonly (readonly string[])[];
  /** How many of those below are as wide as the first. */
  readonly score: number;
}

/** Works out the dialect from the first rows of a file, or refuses if it is in doubt. */
export function detectDialect(text: string, options: CsvOptions): Dialect {
  const { rows, stated } = findFirstRow(text, options)!;
  const before = text.slice(0, rows.start);
  const sample: string[] = [];
  do
    if (!isBlank(rows.row, DELIMITERS) || sample.length === 0)
      sample.push(liftQuoted(rows.row, loosely(stated, options), true).rest);
  while (sample.length <= SAMPLE_ROWS && rows.advance());
  const fits = [...(stated ?? DELIMITERS)].map((delimiter): Fit => {
    const [first, ...below] = sample.map((row) => row.split(delimiter));
    const score = below.filter(({ length }) => length === first.length).length;
    return { delimiter, first, below, score };
  });
  const [best = fits[0], rival] = likeliest(fits, options);
  const { quote, escape, trim, columns } = options;
  const padded = trim ?? (columns === undefined && best.first.some(isPadded));
  let doubt = columns ? undefined : titleDoubt(best, fits, stated !== undefined, options);
  if (rival !== undefined) {
    doubt ??= `both ${show(best.delimiter)} and ${show(rival.delimiter)} could separate the cells. Give the option delimiter. ${SKIP_TITLE}`;
  }
  if (doubt !== undefined) throw new FormatError(doubt, before);
  return { delimiter: best.delimiter, quote, escape, padded };
}

const isPadded = (cell: string): boolean => cell !== cell.trim();

/** The delimiters that split the first row and that the rows below bear out best. */
function likeliest(fits: readonly Fit[], { columns }: CsvOptions): Fit[] {
  const merits: ((fit: Fit) => number | boolean)[] = [
    ({ score, below }) => score >= below.length / 2,
    ({ first }) => first.length === columns?.length,
    // A space after each one makes it punctuation, as in "Jan 5, 2024".
    ({ first }) => first.slice(1).some((cell) => cell[0] !== ' '),
    ({ score }) => score,
  ];
  let left = fits.filter(({ first }) => first.length > 1);
  for (const merit of merits) {
    const most = Math.max(...left.map((fit) => Number(merit(fit))));
    left = left.filter((fit) => Number(merit(fit)) === most);
  }
  return left;
}

/** Why the first row may be a title and not the header. */
function titleDoubt(
  best: Fit,
  fits: readonly Fit[],
  isStated: boolean,
  options: CsvOptions,
): string | undefined {
  const { first, below } = best;
  if (first.length === 1) {
    const isSplit = (fit: Fit): boolean =>
      fit.below.filter(({ length }) => length > 1).length > below.length / 2;
    if (isStated || !fits.some(isSplit)) return undefined;
    return `this row has one cell, but those below seem to have more. ${SKIP_TITLE} If the file has one column, give a delimiter that it does not hold.`;
  }
  const isEven = (fit: Fit): boolean =>
    fit.below.every(({ length }) => length > 1 && length === fit.below[0].length);
  const even =
    below.length > 1 && below[0].length !== first.length && !options.ragged && fits.find(isEven);
  if (even) {
    return `this row does not fit those below, which have ${even.below[0].length} cells between ${show(even.delimiter)}. ${SKIP_TITLE} If it is the header, give delimiter and { ragged: true }, or columns.`;
  }
  const isProse = first.some(isPadded) && first.some((cell) => !/^[a-z_]\w*$/.test(cell.trim()));
  const isHeaderNext = below[0]?.every((cell) => /^["\p{L}]/u.test(cell) && !isPadded(cell));
  if (options.trim !== undefined || !isProse || !isHeaderNext) return undefined;
  return `this row could be a title, as the next could be a header. ${SKIP_TITLE} If this is the header, give { trim: true }.`;
}
