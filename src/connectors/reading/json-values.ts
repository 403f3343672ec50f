import { createRequire } from 'node:module';
import { PlanError, show } from '../../core/errors.js';
import type { ParseOption, ReadOptions } from './format.js';

export interface ReadJsonOptions<T = unknown> extends ReadOptions, ParseOption<unknown, T> {
  /** An integer past 2^53 is read as a bigint, or with `'round'` as the nearest number. */
  readonly bigIntegers?: 'bigint' | 'round';
}

export const ONE_A_LINE = 'Put each on a line of its own, as `jq -c . FILE` does';

let lossless: typeof import('lossless-json') | undefined;

/** Whether to look for integers that `JSON.parse` has rounded. */
export function keepsBigIntegers({ bigIntegers = 'bigint' }: ReadJsonOptions): boolean {
  if (bigIntegers === 'bigint' || bigIntegers === 'round') return bigIntegers === 'bigint';
  throw new PlanError(`bigIntegers must be 'bigint' or 'round', but is ${show(bigIntegers)}.`);
}

/** A look at the parsed value is cheaper than one at its text, where long fractions are common. */
export const mayBeRounded = (value: unknown): boolean =>
  typeof value === 'number'
    ? Math.abs(value) > Number.MAX_SAFE_INTEGER
    : typeof value === 'object' && holdsHuge(value);

function holdsHuge(value: object | null): boolean {
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) if (mayBeRounded(value[i])) return true;
  } else {
    for (const name in value)
      if (mayBeRounded((value as Record<string, unknown>)[name])) return true;
  }
  return false;
}

function exactNumber(digits: string): number | bigint {
  const number = Number(digits);
  return Number.isSafeInteger(number) || /[.e]/i.test(digits) ? number : BigInt(digits);
}

/** As `JSON.parse`, but with bigints, and several times slower. */
export function parseExactly(text: string): unknown {
  lossless ??= createRequire(import.meta.url)('lossless-json') as typeof import('lossless-json');
  return lossless.parse(text, null, {
    parseNumber: exactNumber,
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

/** Whether `JSON.parse` failed at a second value that follows a whole one. */
export function holdsSeveral(text: string, { message }: Error): boolean {
  const position = /after JSON at position (\d+)/.exec(message)?.[1];
  return position !== undefined && '{["'.includes(text[Number(position)]);
}
