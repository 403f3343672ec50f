import { inspect, types } from 'node:util';
import { baseOf } from './built-ins.js';
import { viewAs } from './views.js';
import { VIEWS } from './wire.js';

// Finds the fields that `for...in` does not show: those with a symbol for a key, those that are not
// enumerable, and those beside a list's elements. That is too dear to do for every record.

/** Up to this length, listing every index is quicker than `mayHaveFields`. */
const SHORT_LIST = 100;
const WITHOUT_ELEMENTS = { showHidden: true, maxArrayLength: 0, depth: 0, customInspect: false };

/** The keys of all of an object's own fields. A list's elements and length are not fields. */
export function fieldKeys(value: object): (string | symbol)[] {
  const isTyped = ArrayBuffer.isView(value) && !types.isDataView(value);
  const isList = isTyped || Array.isArray(value) || value instanceof String;
  const length = isList ? (value as unknown[]).length : 0;
  if (length > SHORT_LIST && !mayHaveFields(value)) return [];
  // These two are three times as fast as `Reflect.ownKeys`.
  let keys: (string | symbol)[] = Object.getOwnPropertyNames(value);
  const symbols = Object.getOwnPropertySymbols(value);
  // Indexes come first, and an array's or a string's length comes next.
  if (isList) keys = keys.slice(isTyped ? length : keys.lastIndexOf('length') + 1);
  return symbols.length === 0 ? keys : keys.concat(symbols);
}

/** Only `inspect` can list a long list's fields without making a string for each index. */
function mayHaveFields(list: object): boolean {
  const count = (value: object) => inspect(value, WITHOUT_ELEMENTS).split(':').length;
  const base = baseOf(Object.getPrototypeOf(list));
  if (base === undefined) return true;
  return count(list) !== count(ArrayBuffer.isView(list) ? viewAs(base, list) : []);
}

/** Whether `Object.keys` lists all of an object's fields. */
export function showsAllFields(value: object): boolean {
  const unlisted = Object.getOwnPropertyNames(value).length - Object.keys(value).length;
  return (
    unlisted === (Array.isArray(value) ? 1 : 0) && Object.getOwnPropertySymbols(value).length === 0
  );
}

/** The built-ins that have fast paths. Views follow, in the order of `VIEWS`. */
export const enum Checked {
  Array,
  Date,
  Map,
  Set,
  FirstView,
}

const SIGHTINGS_TO_CHECK = 16;
/** Objects that are used as maps never get a shape, and must not keep the checks going for ever. */
const MOST_RENEWALS = 1024;

/** Looks for fields on the first few built-ins of each class, and on all once one has had any. */
export class FieldChecks {
  readonly #left = new Int32Array(Checked.FirstView + VIEWS.length).fill(SIGHTINGS_TO_CHECK);
  #renewals = 0;

  findsFields(value: object, type: number): boolean {
    return this.#left[type] !== 0 && this.#check(value, type);
  }

  /** Whether the first few have been looked at, and none had any. */
  trusts(type: number): boolean {
    return this.#left[type] === 0;
  }

  /** Call it for an object whose shape is new, as the built-ins in it may be unlike earlier ones. */
  renew(): void {
    if (this.#renewals === MOST_RENEWALS) return;
    this.#renewals++;
    this.#left.forEach((left, type) => left >= 0 && (this.#left[type] = SIGHTINGS_TO_CHECK));
  }

  #check(value: object, type: number): boolean {
    const found = fieldKeys(value).length > 0;
    if (found) this.#left[type] = -1;
    else if (this.#left[type] > 0) this.#left[type]--;
    return found;
  }
}

/** Creates an own field even where assignment would not, as for `__proto__` or an inherited setter. */
export function defineField(
  target: object,
  key: string | symbol,
  value: unknown,
  enumerable = true,
): void {
  if (enumerable && !(key in target)) {
    (target as Record<string | symbol, unknown>)[key] = value;
  } else {
    // A regular expression's `lastIndex` cannot be made configurable.
    const configurable = Object.getOwnPropertyDescriptor(target, key)?.configurable ?? true;
    Object.defineProperty(target, key, { value, writable: true, enumerable, configurable });
  }
}
