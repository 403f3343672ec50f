import { checkFlag, checkInteger } from '../../core/checks.js';
import { PlanError, show } from '../../core/errors.js';

export interface CsvOptions {
  /** One ASCII character. By default it is found among comma, semicolon, tab and `|`. */
  readonly delimiter?: string;
  /** False if quotes are only text, as in plain TSV. True if they always quote. */
  readonly quote?: boolean;
  /** `'\\'` if a backslash escapes a quote inside a quoted cell, as Spark writes it. */
  readonly escape?: '\\';
  /** Whether to remove white space around cells. By default, outside quotes if the header has any. */
  readonly trim?: boolean;
  /** How many lines stand above the header in each file. */
  readonly skipLines?: number;
  /** Names to use instead of the header's. */
  readonly columns?: readonly string[];
  /** False if the first row is data. Needs `columns`. */
  readonly header?: boolean;
  /** Lets rows leave out cells at their end, which read as `''`, or have empty ones to spare. */
  readonly ragged?: boolean;
  /** Keeps rows in which every column is empty. */
  readonly keepEmptyRows?: boolean;
  /** Whether a row that repeats the header is data. By default it is skipped, as in joined files. */
  readonly keepRepeatedHeaders?: boolean;
}

const FLAGS = [
  'quote',
  'trim',
  'header',
  'ragged',
  'keepEmptyRows',
  'keepRepeatedHeaders',
] as const;
export const CSV_OPTIONS = ['delimiter', 'escape', 'skipLines', 'columns', ...FLAGS];

export function checkCsvOptions(options: CsvOptions): void {
  const { delimiter, escape, skipLines, columns } = options;
  if (skipLines !== undefined) checkInteger('The option skipLines', skipLines, 0);
  for (const flag of FLAGS) checkFlag(`The option ${flag}`, options[flag]);
  if (escape !== undefined && escape !== '\\') {
    throw new PlanError(
      `The option escape must be a backslash, but is ${show(escape)}. Doubled quotes need no option.`,
    );
  }
  const isCharacter = typeof delimiter === 'string' && /^(?!["\r\n])\p{ASCII}$/u.test(delimiter);
  if (delimiter !== undefined && !isCharacter) {
    throw new PlanError(
      'The option delimiter must be one ASCII character other than a quote or a line break, ' +
        `but is ${show(delimiter)}.`,
    );
  }
  if (options.header === false && columns === undefined) {
    throw new PlanError('With { header: false }, readCsv needs the option columns.');
  }
  if (columns === undefined) return;
  const areNames = Array.isArray(columns) && columns.every((name) => typeof name === 'string');
  if (!areNames || columns.length === 0 || firstRepeated(columns) !== undefined) {
    throw new PlanError(`The option columns must list distinct names, but is ${show(columns)}.`);
  }
}

export function firstRepeated(names: readonly string[]): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => seen.size === seen.add(name).size);
}
