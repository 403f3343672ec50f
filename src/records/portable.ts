import { types } from 'node:util';
import { type Base, baseOf, BASES, builtInOf } from './built-ins.js';
import { ClassId, ClassTable } from './classes.js';
import { type CopyRules, deepCopy, emptyCopy } from './deep-copy.js';
import { defineField, fieldKeys } from './fields.js';
import { pathOf } from './place.js';
import { viewAs } from './views.js';

// V8's serialiser, which structuredClone and postMessage also use, drops much in silence: classes,
// fields that are not enumerable, and fields of errors and other built-ins. It does keep identity,
// so these can travel beside the value as repairs to the objects in it.

/** Checkpoints store these, so entries may only be added, at the end. */
export type Repair = [
  target: object,
  classId: number,
  fields?: object,
  nonEnumerable?: object,
  baseName?: string,
];

/** A value that V8 carries whole. */
export type Portable = [value: unknown, repairs: Repair[]];

export interface PortableRules
  extends Pick<CopyRules, 'replace'>, Partial<Pick<CopyRules, 'baseOf' | 'keysOf'>> {
  readonly classes?: ClassTable;
  /** It goes straight to a `Serialiser`, which takes just a view's own bytes and knows a Buffer. */
  readonly isSerialised?: boolean;
}

const NO_CLASSES = new ClassTable();

/** Makes a copy, so later changes to `value` do not show. Views on shared memory stay on it. */
export function toPortable(value: unknown, root: string, rules: PortableRules): Portable {
  const { classes = NO_CLASSES, isSerialised } = rules;
  const repairs = new Map<object, Repair>();

  function repairOf(copy: object): Repair {
    if (!repairs.has(copy)) repairs.set(copy, [copy, ClassId.Plain]);
    return repairs.get(copy)!;
  }

  const portable = deepCopy(value, root, {
    baseOf(part) {
      const prototype = Object.getPrototypeOf(part);
      if (classes.idOf(prototype) >= 0) return baseOf(prototype);
      return part === process.env ? Object : builtInOf(prototype);
    },
    keysOf(part, _base, place) {
      const keys = fieldKeys(part);
      // Symbols are listed last.
      const key = keys.at(-1);
      if (typeof key !== 'symbol') return keys;
      throw new TypeError(
        `${pathOf({ parent: place, key })} is a field with a symbol for its key, which cannot cross ` +
          'threads or be saved. Give it a string for a key, or leave it out.',
      );
    },
    create(part, base) {
      const staysOnMemory =
        ArrayBuffer.isView(part) && (isSerialised || types.isSharedArrayBuffer(part.buffer));
      const copy = staysOnMemory ? viewAs(base, part) : emptyCopy(part, base);
      const classId = classes.idOf(Object.getPrototypeOf(part));
      if (classId > ClassId.Plain) repairOf(copy)[1] = classId;
      if (base === AggregateError || (base === Buffer && !isSerialised)) {
        repairOf(copy)[4] = base.name;
      }
      return copy;
    },
    define(copy, key, field, enumerable, base) {
      if (enumerable && keepsFields(base)) defineField(copy, key, field);
      else defineField((repairOf(copy)[enumerable ? 2 : 3] ??= {}), key, field);
    },
    ...rules,
  });
  return [portable, [...repairs.values()]];
}

/** Changes the portable value itself, so it takes one that has just been cloned or deserialised. */
export function fromPortable([value, repairs]: Portable, classes = NO_CLASSES): unknown {
  for (const [target, classId, fields = {}, nonEnumerable = {}, baseName] of repairs) {
    for (const [key, field] of Object.entries(nonEnumerable))
      defineField(target, key, field, false);
    for (const [key, field] of Object.entries(fields)) defineField(target, key, field);
    if (classId <= ClassId.Plain && baseName === undefined) continue;
    const prototype =
      classId > ClassId.Plain ? classes.prototypeOf(classId) : BASES.get(baseName!)?.prototype;
    if (prototype === undefined) throw new Error('It is of a class that is not registered.');
    Object.setPrototypeOf(target, prototype);
  }
  return value;
}

/** A clone of what only Node can clone, such as a Blob, a KeyObject or a SharedArrayBuffer. */
export function nativeClone(part: unknown): object | undefined {
  try {
    const clone = structuredClone(part) as object;
    const { name } = clone.constructor;
    return !BASES.has(name) && name === part!.constructor.name ? clone : undefined;
  } catch {
    return undefined;
  }
}

function keepsFields(base: Base): boolean {
  return base === Object || base === Array;
}
