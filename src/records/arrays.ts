/**
 * Whether an array has as many fields as its length. One with named fields (a regular expression's
 * match) or holes has not, unless the two cancel out; so whoever walks it also checks `isHole`.
 */
export function looksDense(array: readonly unknown[]): boolean {
  return Object.values(array).length === array.length;
}

export function isHole(array: readonly unknown[], index: number): boolean {
  return array[index] === undefined && !(index in array);
}

/** Whether a Date, Map or Set has been given fields of its own. */
export function hasFields(value: object): boolean {
  for (const _ in value) return true;
  return false;
}
