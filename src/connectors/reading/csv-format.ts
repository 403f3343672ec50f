import { checkFlag, checkFunction, checkInteger } from '../../core/checks.js';
import { PlanError, show } from '../../core/errors.js';
import { refusePromise } from '../../core/promises.js';
import { compile, specialise } from '../../core/specialise.js';
import { shapeConstructor } from '../../records/shapes.js';
import { firstRepeated } from './csv-head.js';
import { CsvParser, type RowMaker } from './csv-parser.js';
import { type Format, FormatError } from './format.js';
import type { ReadOptions } from './read-files.js';

/** Wider objects are dictionaries to V8, however they are made. */
const MAX_COMPILED_COLUMNS = 1000;

export type CsvRow = Record<string, string>;

export interface ReadCsvOptions<T = CsvRow> extends ReadOptions {
  /** Turns a row into the record. What it throws makes the row a bad record. */
  readonly parse?: (row: CsvRow) => T;
  /** One ASCII character. By default it is found among comma, semicolon, tab and `|`. */
  readonly delimiter?: string;
  /** How many lines stand above the header in each file. */
  readonly skipLines?: number;
  /** Names to use instead of the header's. */
  readonly columns?: readonly string[];
  /** False if the first row is data. Needs `columns`. */
  readonly header?: boolean;
  /** Lets rows leave out cells at their end, which read as `''`, or have empty ones to spare. */
  readonly ragged?: boolean;
  /** Whether to remove white space around cells. Must be stated if the header has any. */
  readonly trim?: boolean;
  /** Keeps rows in which every column is empty. */
  readonly keepEmptyRows?: boolean;
}

export function csvFormat(options: ReadCsvOptions<unknown>): Format {
  checkCsvOptions(options ?? {});
  return {
    name: 'readCsv',
    options: [
      'parse',
      'delimiter',
      'skipLines',
      'columns',
      'header',
      'ragged',
      'trim',
      'keepEmptyRows',
    ],
    tooLong: ['row', 'Is a closing quote missing?'],
    async prepare() {
      // Files with one header share a maker, so that all their rows have one hidden class.
      let last: { key: string; make: RowMaker } | undefined;
      const makerFor = (names: readonly string[]): RowMaker => {
        const key = JSON.stringify(names);
        if (last?.key !== key) last = { key, make: rowMaker(names, options.parse) };
        return last.make;
      };
      return () => new CsvParser(options, makerFor);
    },
  };
}

function rowMaker(names: readonly string[], parse: ReadCsvOptions<unknown>['parse']): RowMaker {
  const make: RowMaker =
    names.length > MAX_COMPILED_COLUMNS
      ? (cells) => Object.fromEntries(names.map((name, i) => [name, cells[i]]))
      : compiledMaker(names);
  return parse === undefined ? make : specialise(parsing)(make, parse, refuseAsync);
}

function compiledMaker(names: readonly string[]): RowMaker {
  const Row = shapeConstructor({ prototype: Object.prototype, names });
  return compile(`(cells) => new Row(${names.map((_, i) => `cells[${i}]`).join()})`, { Row });
}

function parsing(make: RowMaker, parse: (row: CsvRow) => unknown, check: typeof refuseAsync) {
  return (cells: readonly string[]): unknown => {
    const record = parse(make(cells) as CsvRow);
    if (typeof record === 'object') check(record);
    return record;
  };
}

/** An async `parse` is the job's fault and not the row's, so it must not be skipped as one. */
function refuseAsync(record: object | null): void {
  try {
    refusePromise(record, "readCsv's parse");
  } catch (error) {
    throw new FormatError((error as Error).message);
  }
}

function checkCsvOptions(options: ReadCsvOptions<unknown>): void {
  const { parse, delimiter, skipLines, columns } = options;
  if (parse !== undefined) checkFunction('The option parse', parse);
  if (skipLines !== undefined) checkInteger('The option skipLines', skipLines, 0);
  checkFlag('The option ragged', options.ragged);
  checkFlag('The option trim', options.trim);
  checkFlag('The option keepEmptyRows', options.keepEmptyRows);
  const isCharacter = typeof delimiter === 'string' && /^(?!["\r\n])\p{ASCII}$/u.test(delimiter);
  if (delimiter !== undefined && !isCharacter) {
    throw new PlanError(
      'The option delimiter must be one ASCII character other than a quote or a line break, ' +
        `but is ${show(delimiter)}.`,
    );
  }
  if (checkFlag('The option header', options.header) === false && columns === undefined) {
    throw new PlanError('With { header: false }, readCsv needs the option columns.');
  }
  if (columns === undefined) return;
  const areNames = Array.isArray(columns) && columns.every((name) => typeof name === 'string');
  if (!areNames || columns.length === 0 || firstRepeated(columns) !== undefined) {
    throw new PlanError(`The option columns must list distinct names, but is ${show(columns)}.`);
  }
}
