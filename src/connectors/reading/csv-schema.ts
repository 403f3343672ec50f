import { PlanError, show } from '../../core/errors.js';

interface CellTypes {
  string: string;
  integer: number;
  bigint: bigint;
  number: number;
  boolean: boolean;
  date: Date;
}

/** The type of each column to read. After `?`, an empty cell is `null`. */
export type CsvSchema = Readonly<Record<string, keyof CellTypes | `${keyof CellTypes}?`>>;

export type CsvRowOf<S extends CsvSchema> = {
  -readonly [Name in keyof S]: S[Name] extends `${infer Type extends keyof CellTypes}?`
    ? CellTypes[Type] | null
    : CellTypes[S[Name] & keyof CellTypes];
};

/** pandas ends whole numbers in `.0` where their column has a gap. */
const INTEGER = /^([+-]?\d+)(?:\.00?)?$/;
const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const DATE =
  /^(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:Z|UTC|([+-]\d\d)(?::?(\d\d))?)?)?$/;

function toDate(cell: string): Date | undefined {
  const [, year, month, day, time = '00:00', hours = '+00', minutes = '00'] = DATE.exec(cell) ?? [];
  const date = new Date(`${year}-${month}-${day}T${time}${hours}:${minutes}`);
  // `Date` would take February 30 for a day in March.
  const exists =
    Number(day) <= 28 || new Date(`${year}-${month}-${day}`).getUTCDate() === Number(day);
  return exists && !Number.isNaN(date.getTime()) ? date : undefined;
}

const where = (test: (number: number) => boolean, form: RegExp) => (cell: string) => {
  const number = Number(cell);
  return test(number) && form.test(cell) ? number : undefined;
};

/** Each gives undefined for a cell that is not what its words say. */
const TYPES: Record<keyof CellTypes, [convert: (cell: string) => unknown, words: string]> = {
  string: [(cell) => cell, 'text'],
  integer: [
    where(Number.isSafeInteger, INTEGER),
    "a whole number below 2^53 (for larger ones there is 'bigint')",
  ],
  bigint: [
    (cell) => (INTEGER.test(cell) ? BigInt(cell.split('.')[0]) : undefined),
    'a whole number',
  ],
  number: [where(Number.isFinite, DECIMAL), 'a number such as -1234.5'],
  boolean: [
    (cell) =>
      /^(true|t|yes|y|1)$/i.test(cell) || (/^(false|f|no|n|0)$/i.test(cell) ? false : undefined),
    'true, false, yes, no, 1 or 0',
  ],
  date: [toDate, 'a date such as 2024-12-31 or 2024-12-31T23:59:00+01:00'],
};

const withoutMark = (type: string) => type.replace(/\?$/, '') as keyof CellTypes;

export function checkSchema(schema: unknown): void {
  const types =
    typeof schema === 'object' && !Array.isArray(schema) ? Object.values(schema ?? {}) : [];
  const isType = (type: unknown): boolean =>
    typeof type === 'string' && Object.hasOwn(TYPES, withoutMark(type));
  if (types.length > 0 && types.every(isType)) return;
  throw new PlanError(
    `The option schema must give each column one of ${Object.keys(TYPES).join(', ')}, perhaps followed by ?, but is ${show(schema)}.`,
  );
}

/** Gives a function that converts a cell of the column, or throws. */
export function converter(name: string, type: string): (cell: string) => unknown {
  const base = withoutMark(type);
  const [convert, words] = TYPES[base];
  return (cell) => {
    const text = base === 'string' ? cell : cell.trim();
    const value = text === '' && base !== type ? null : convert(text);
    if (value !== undefined) return value;
    throw new TypeError(
      text === ''
        ? `the column ${show(name)} is empty. To read that as null, give it the type '${type}?'.`
        : `the column ${show(name)} holds ${show(cell)}, which is not ${words}. For another form, give it the type 'string' and convert it in parse.`,
    );
  };
}
