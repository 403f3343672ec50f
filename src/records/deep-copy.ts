import { isHole } from './arrays.js';
import { type Base, isErrorBase } from './built-ins.js';
import type { Place } from './place.js';
import { copyView } from './views.js';
import { MAX_DEPTH } from './wire.js';

/** What differs between a copy that stays in its thread and one that is to leave it. */
export interface CopyRules {
  /** The built-in that an object is copied as, if it can be copied. */
  baseOf(part: object): Base | undefined;
  /** Gives what stands for a function, a symbol or an object that cannot be copied, or throws. */
  replace(part: unknown, place: Place): unknown;
  /** Makes the copy, as yet without elements, entries or fields. */
  create(part: object, base: Base): object;
  keysOf(part: object, base: Base, place: Place): readonly (string | symbol)[];
  define(copy: object, key: string | symbol, value: unknown, enumerable: boolean, base: Base): void;
}

const { propertyIsEnumerable } = Object.prototype;

/**
 * Copies a value of any depth, and each object in it once, so shared parts and cycles stay as they
 * are. Messages call the value `root`.
 */
export function deepCopy(value: unknown, root: string, rules: CopyRules): unknown {
  const copies = new Map<unknown, unknown>();
  /** What lies too deep for the call stack. */
  const deferred: Parameters<typeof fill>[] = [];
  let depth = 0;

  function copyPart(
    part: unknown,
    parent?: Place,
    key: PropertyKey = root,
    among?: Place['among'],
  ) {
    const isObject = typeof part === 'object' && part !== null;
    if (!isObject && typeof part !== 'function' && typeof part !== 'symbol') return part;
    const known = copies.get(part);
    if (known !== undefined) return known;
    const place = { parent, key, among };
    const base = isObject ? rules.baseOf(part) : undefined;
    const copy = base ? rules.create(part as object, base) : rules.replace(part, place);
    copies.set(part, copy);
    if (base === undefined) return copy;
    if (++depth > MAX_DEPTH) deferred.push([part as object, copy as object, base, place]);
    else fill(part as object, copy as object, base, place);
    depth--;
    return copy;
  }

  function fill(part: object, copy: object, base: Base, place: Place): void {
    let index = 0;
    if (base === Array) {
      fillArray(part as unknown[], copy as unknown[], place);
    } else if (base === Map) {
      for (const [key, item] of Map.prototype.entries.call(part)) {
        const keyCopy = copyPart(key, place, index, 'keys');
        Map.prototype.set.call(copy, keyCopy, copyPart(item, place, index++, 'values'));
      }
    } else if (base === Set) {
      for (const item of Set.prototype.values.call(part)) {
        Set.prototype.add.call(copy, copyPart(item, place, index++, 'keys'));
      }
    }
    for (const key of rules.keysOf(part, base, place)) {
      const field = copyPart((part as Record<typeof key, unknown>)[key], place, key);
      rules.define(copy, key, field, propertyIsEnumerable.call(part, key), base);
    }
  }

  function fillArray(array: unknown[], copy: unknown[], place: Place): void {
    let i = 0;
    for (; i < array.length && !isHole(array, i); i++) copy[i] = copyPart(array[i], place, i);
    if (i === array.length) return;
    // A sparse array may be far longer than it has elements.
    const keys = Object.getOwnPropertyNames(array);
    for (const key of keys.slice(i, keys.indexOf('length'))) {
      copy[Number(key)] = copyPart(array[Number(key)], place, key);
    }
    copy.length = array.length;
  }

  const copy = copyPart(value);
  for (const task of deferred) fill(...task);
  return copy;
}

/** An instance of `base` with the time, pattern or bytes of `part`, but nothing that refers on. */
export function emptyCopy(part: object, base: Base): object {
  if (base === Object) return {};
  if (base === Array) return [];
  if (base === Map || base === Set) return new (base as MapConstructor)();
  if (base === Date) return new Date(part as Date);
  if (base === RegExp) return new RegExp(part as RegExp);
  if (base === ArrayBuffer) return structuredClone(part);
  if (ArrayBuffer.isView(part)) return copyView(base, part);
  if (!isErrorBase(base)) return Object(base.prototype.valueOf.call(part));
  const error = base === AggregateError ? new AggregateError([]) : new (base as ErrorConstructor)();
  for (const key of Reflect.ownKeys(error)) Reflect.deleteProperty(error, key);
  return error;
}
