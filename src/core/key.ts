import { show } from './errors.js';
import { isThenable, promiseError } from './promises.js';

/** What `keyBy` accepts. Keys are compared by value. */
export type Key = string | number | bigint | boolean | readonly Key[];

export function badKey(key: unknown): TypeError {
  if (isThenable(key)) return promiseError(key, 'The key function');
  return new TypeError(
    `A key must be a string, number, bigint or boolean, or an array of these, but the key function gave ${show(key)}. ` +
      'Return a field of the record, use an array for several fields, or filter out records that have no key.',
  );
}
