import { compile } from '../core/specialise.js';
import { hasFields, isHole, looksDense } from './arrays.js';
import { baseOf, holdsOwnMethod } from './built-ins.js';
import type { ClassTable } from './classes.js';
import { type CopyRules, deepCopy, emptyCopy } from './deep-copy.js';
import { Checked, defineField, FieldChecks, fieldKeys, showsAllFields } from './fields.js';
import { describePart } from './place.js';
import { Repeats } from './repeats.js';
import {
  fieldList,
  type Shape,
  shapeBindings,
  shapeConstructor,
  shapeGuard,
  ShapeTable,
} from './shapes.js';
import { MAX_DEPTH, VIEW_PROTOTYPES } from './wire.js';

/** Whether an object that cannot be copied, as it has private or native state, may be passed on. */
export type MayShare = (part: object) => boolean;

type Copy = (value: object) => object;

interface ShapeCopier {
  readonly copy: Copy;
  readonly checkAndCopy: Copy;
}

/** Thrown to leave the fast path for `deepCopy`, which follows cycles and words the errors. */
const LEAVE = Symbol('leave');

/**
 * Returns a function that makes deep copies, specialised to the shapes that it meets. A class need
 * not be registered, and functions are passed on as they are.
 */
export function createCopier(classes: ClassTable, mayShare: MayShare): <T>(value: T) => T {
  const shapes = new ShapeTable(learn);
  const checks = new FieldChecks();
  const repeats = new Repeats();
  const rules = inThreadRules((part) => part !== refused && mayShare(part));
  /** What the fast path could not share. `deepCopy` then finds its place, for the error. */
  let refused: object | undefined;
  let depth = 0;
  let copyRecord: Copy = copyObject;

  function learn(shape: Shape): ShapeCopier {
    const fields = shape.names.map(
      (_, i) => `let f${i} = v[k${i}]; if (typeof f${i} === 'object') f${i} = copyPart(f${i});`,
    );
    const body = `${fields.join('\n')} return new Made(${fieldList(shape)});`;
    const guard = shapeGuard(shape, 'return copyObject(v)');
    return compile(`{ copy(v) { ${body} }, checkAndCopy(v) { ${guard} ${body} } }`, {
      ...shapeBindings(shape),
      Made: shapeConstructor(shape),
      copyObject,
      copyPart,
    });
  }

  function copyPart(value: unknown): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (++depth > MAX_DEPTH) throw LEAVE;
    const copy = copyObject(value);
    depth--;
    return copy;
  }

  function copyObject(value: object): object {
    const prototype = Object.getPrototypeOf(value);
    if (prototype === Array.prototype) return copyArray(value as unknown[]);
    if (prototype !== Object.prototype && classes.ordinaryIdOf(prototype) < 0) {
      if (ArrayBuffer.isView(value)) return copyTypedArray(value as Uint8Array, prototype);
      if (prototype === Date.prototype) return copyDate(value as Date);
      const base = baseOf(prototype);
      if (base === undefined) return mayShare(value) ? value : refuseSoon(value);
      if (base !== Object) return copyCollection(value as Set<unknown>, prototype);
    }
    const shape = prototype === null ? undefined : shapes.find(value, prototype);
    if (shape === undefined) return copyShapeless(value, prototype);
    if (depth === 0) copyRecord = shape.checkAndCopy;
    else if (repeats.isRepeat(value, 0)) throw LEAVE;
    return shape.copy(value);
  }

  function refuseSoon(part: object): never {
    refused = part;
    throw LEAVE;
  }

  function copyShapeless(value: object, prototype: object | null): object {
    if (!shapes.checkOrdinary(value, prototype)) throw LEAVE;
    checks.renew();
    return copyFields(value, Object.create(prototype));
  }

  function copyFields(value: object, copy: object): object {
    const fields = Object.entries(value);
    if (repeats.isRepeat(value, fields.length)) throw LEAVE;
    for (const [name, field] of fields) defineField(copy, name, copyPart(field));
    return copy;
  }

  function admit(builtIn: object, type: number, elements: number): void {
    if (repeats.isRepeat(builtIn, elements) || checks.findsFields(builtIn, type)) throw LEAVE;
  }

  function copyArray(array: unknown[]): object {
    if (!looksDense(array)) {
      if (!showsAllFields(array)) throw LEAVE;
      return copyFields(array, array.slice());
    }
    admit(array, Checked.Array, array.length);
    if (depth === 0 && checks.trusts(Checked.Array))
      copyRecord = shapes.findTuple(array)?.checkAndCopy ?? copyObject;
    const copy = array.slice();
    for (let i = 0; i < copy.length; i++) {
      const item = copy[i];
      if (typeof item === 'object') copy[i] = copyPart(item);
      else if (item === undefined && isHole(array, i)) throw LEAVE;
    }
    return copy;
  }

  function copyTypedArray(array: Uint8Array, prototype: object): object {
    const kind = VIEW_PROTOTYPES.indexOf(prototype);
    if (kind < 0) throw LEAVE;
    admit(array, Checked.FirstView + kind, array.length >>> 3);
    if (prototype !== Buffer.prototype) return array.slice();
    const copy = Buffer.alloc(array.length);
    copy.set(array);
    return copy;
  }

  function copyDate(date: Date): object {
    if (hasFields(date)) throw LEAVE;
    admit(date, Checked.Date, 0);
    return new Date(date.getTime());
  }

  function copyCollection(value: Map<unknown, unknown> | Set<unknown>, prototype: object): object {
    const isMap = prototype === Map.prototype;
    if ((!isMap && prototype !== Set.prototype) || hasFields(value)) throw LEAVE;
    admit(value, isMap ? Checked.Map : Checked.Set, value.size);
    if (!isMap) return new Set(Array.from(value, copyPart));
    const copy = new Map<unknown, unknown>();
    for (const [key, item] of value as typeof copy) copy.set(copyPart(key), copyPart(item));
    return copy;
  }

  return <T>(value: T): T => {
    if (typeof value !== 'object' || value === null) return value;
    repeats.startWalk();
    try {
      return copyRecord(value) as T;
    } catch (error) {
      depth = 0;
      if (error !== LEAVE) throw error;
      return deepCopy(value, 'record', rules) as T;
    }
  };
}

function inThreadRules(mayShare: MayShare): CopyRules {
  return {
    baseOf(part) {
      const base = baseOf(Object.getPrototypeOf(part));
      return base === undefined || holdsOwnMethod(part) ? undefined : base;
    },
    replace(part, place) {
      if (typeof part !== 'object' || mayShare(part!)) return part;
      throw new TypeError(
        `${describePart(part, place)}, which cannot be copied, so another branch or state would see ` +
          'changes to it. It has private (#) or native state, or holds a function bound to itself. ' +
          'Convert it to plain data, or to a class with ordinary fields and methods as for env.registerClass.',
      );
    },
    create(part, base) {
      const prototype = Object.getPrototypeOf(part);
      if (base === Object) return Object.create(prototype);
      return Object.setPrototypeOf(emptyCopy(part, base), prototype);
    },
    keysOf: fieldKeys,
    define: defineField,
  };
}
