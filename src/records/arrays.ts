import { types } from 'node:util';

/**
 * Whether an array has as many fields as its length. One with named fields (a regular expression's
 * match) or holes has not, unless the two cancel out; so whoever walks it also checks `isHole`.
 */
export function looksDense(array: readonly unknown[]): boolean {
  return Object.values(array).length === array.length;
}

/** Whether an array may be emptied and filled again, to see its named fields, with nobody the wiser. */
export function isPlainList(array: readonly unknown[]): boolean {
  if (types.isProxy(array) || !Object.isExtensible(array)) return false;
  return Object.entries(Object.getOwnPropertyDescriptors(array)).every(
    ([name, { writable, configurable }]) => writable && (configurable || name === 'length'),
  );
}

export function isHole(array: readonly unknown[], index: number): boolean {
  return array[index] === undefined && !(index in array);
}

/** Whether a Date, Map or Set has been given fields of its own. */
export function hasFields(value: object): boolean {
  for (const _ in value) return true;
  return false;
}
