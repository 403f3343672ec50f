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

/** Of the four bytes at `at`, gives a high bit in each that is not a digit. */
function nonDigits(view: DataView, at: number): number {
  const word = view.getInt32(at, true) ^ 0x30303030;
  return (word | ((word & 0x0f0f0f0f) + 0x06060606)) & 0xf0f0f0f0;
}

/**
 * Whether a block's values are worth a look. An integer past 2^53 has at least 16 digits, so it
 * covers one of the windows of 8 bytes that start at every ninth.
 */
export function mayHoldBigInteger(bytes: Uint8Array): boolean {
  const { length } = bytes;
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  for (let at = 0; at + 8 <= length; at += 9) {
    // A rough test first: every digit is 0x3?.
    if ((view.getInt32(at, true) & 0xf0f0f0f0) !== 0x30303030) continue;
    if (nonDigits(view, at + 4) !== 0 || nonDigits(view, at) !== 0) continue;
    let start = at;
    for (let digits = 4; digits === 4; start -= digits) {
      if (start < 4 || at - start > 16) return true;
      digits = Math.clz32(nonDigits(view, start - 4)) >> 3;
    }
    if (start + 16 > length || nonDigits(view, start + 12) !== 0) continue;
    const isFractionOrString = bytes[start - 1] === 0x2e || bytes[start - 1] === 0x22;
    if (isFractionOrString || nonDigits(view, start + 8) !== 0) continue;
    // Times in microseconds have 16 digits too, but do not start with a 9.
    if (bytes[start] === 0x39 || start + 17 > length || nonDigits(view, start + 13) === 0)
      return true;
  }
  return false;
}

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
