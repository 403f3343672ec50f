import { PlanError, show } from '../core/errors.js';
import { refusePromise } from '../core/promises.js';
import { specialise } from '../core/specialise.js';

export type Numeric = number | bigint;
export type ReadNumber = (record: unknown) => Numeric;
export type Fields = Record<string | number, unknown>;

function numberReader(
  select: ((record: unknown) => unknown) | undefined,
  field: string | number,
  refuse: (value: unknown, record: unknown) => never,
): ReadNumber {
  return (record) => {
    let value: unknown;
    if (select !== undefined) value = select(record);
    else if (typeof record === 'object' && record !== null) value = (record as Fields)[field];
    // As in Flink, a plain number is its own field 0.
    else if (field === 0) value = record;
    const valid = typeof value === 'number' ? !Number.isNaN(value) : typeof value === 'bigint';
    return valid ? (value as Numeric) : refuse(value, record);
  };
}

/** Reads the number that `operation` aggregates: a field, by name or index, or a selector's result. */
export function readNumber(operation: string, field: unknown): ReadNumber {
  const select = typeof field === 'function' ? (field as (record: unknown) => unknown) : undefined;
  if (!select) checkField(operation, field);
  const source = select ? 'its selector gave' : `field ${show(field)} is`;
  return specialise(numberReader)(select, field as string, (value, record) => {
    refusePromise(value, `The function given to ${operation}`);
    throw new TypeError(
      `${operation} needs a number or a bigint, but ${source} ${show(value)} for the record ${show(record)}. ` +
        'Convert the value, or filter such records out first.',
    );
  });
}

export function checkField(operation: string, field: unknown): asserts field is string | number {
  if (typeof field !== 'string' && !(Number.isInteger(field) && (field as number) >= 0)) {
    throw new PlanError(`${operation} takes a field name or an index, but got ${show(field)}.`);
  }
}

/** How two numbers fold into one, for `sum`, `min` and `max`. */
export const FOLDS = {
  sum(a: Numeric, b: Numeric): Numeric {
    if (typeof a === 'number' && typeof b === 'number') return a + b;
    if (typeof a === 'bigint' && typeof b === 'bigint') return a + b;
    throw new TypeError(`sum cannot mix numbers and bigints (${a} and ${b}). Convert one kind.`);
  },
  min: (a: Numeric, b: Numeric): Numeric => (b < a ? b : a),
  max: (a: Numeric, b: Numeric): Numeric => (b > a ? b : a),
};

export type Fold = keyof typeof FOLDS;
