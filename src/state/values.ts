import { detach } from '../core/detach.js';
import { show } from '../core/errors.js';
import { isThenable } from '../core/promises.js';

/** Copying longer text at each write would make a string that grows in state cost its square. */
const LONGEST_DETACHED = 4096;

/** A value as state keeps it. */
export function stored<T>(value: T): T {
  if (typeof value === 'string') {
    return value.length > LONGEST_DETACHED ? value : (detach(value) as T);
  }
  if (typeof value === 'object' && isThenable(value)) {
    value.then(undefined, () => {});
    throw new TypeError(
      'State cannot hold a promise. Do async work in mapAsync, before this operator.',
    );
  }
  return value;
}

export function checkStateName(method: string, name: unknown): void {
  if (typeof name === 'string' && name !== '') return;
  throw new TypeError(`ctx.${method} takes a name, a non-empty string, but got ${show(name)}.`);
}

/** Grows an array to reach `slot`. A write far past its end would turn it into a dictionary. */
export function reach<T>(array: T[], slot: number, filler: T): void {
  while (array.length <= slot) array.push(filler);
}
