import { compile } from '../core/specialise.js';
import { hasFields, isHole, looksDense } from './arrays.js';
import type { ClassTable } from './classes.js';
import { isBuiltIn, pack, unpack } from './packing.js';
import {
  defineField,
  fieldList,
  type Shape,
  shapeBindings,
  shapeConstructor,
  shapeGuard,
  ShapeTable,
} from './shapes.js';
import { MAX_DEPTH } from './wire.js';

type Copy = (value: object) => object;

interface ShapeCopier {
  readonly copy: Copy;
  readonly checkAndCopy: Copy;
}

/** Thrown to leave the fast path for the library, which follows cycles and words the errors. */
const LEAVE = Symbol('leave');

/**
 * Returns a function that makes deep copies, specialised to the shapes that it meets.
 * `foreign` says what becomes of an instance of an unregistered class, which cannot be copied.
 */
export function createCopier(classes: ClassTable, foreign: 'share' | 'refuse'): <T>(value: T) => T {
  const shapes = new ShapeTable(learn);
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
      return copySpecial(value, prototype);
    }
    const shape = prototype === null ? undefined : shapes.find(value, prototype);
    if (shape !== undefined) {
      if (depth === 0) copyRecord = shape.checkAndCopy;
      return shape.copy(value);
    }
    return copyFields(value, Object.create(prototype));
  }

  function copyFields(value: object, copy: object): object {
    for (const [name, field] of Object.entries(value)) defineField(copy, name, copyPart(field));
    return copy;
  }

  function copyArray(array: unknown[]): object {
    const copy = array.slice();
    let dense = looksDense(array);
    for (let i = 0; dense && i < copy.length; i++) {
      const item = copy[i];
      if (typeof item === 'object') copy[i] = copyPart(item);
      else if (item === undefined) dense = !isHole(array, i);
    }
    return dense ? copy : copyFields(array, copy);
  }

  function copySpecial(value: object, prototype: object): object {
    if (prototype === Buffer.prototype) return Buffer.from(value as Buffer);
    if (!isBuiltIn(prototype) && classes.idOf(prototype) < 0) {
      if (foreign === 'share') return value;
      throw LEAVE;
    }
    if (ArrayBuffer.isView(value) && 'slice' in value) return (value as Uint8Array).slice();
    if (hasFields(value)) return copyByLibrary(value);
    if (prototype === Date.prototype) return new Date((value as Date).getTime());
    if (prototype === Set.prototype) return new Set(Array.from(value as Set<unknown>, copyPart));
    if (prototype !== Map.prototype) return copyByLibrary(value);
    const copy = new Map<unknown, unknown>();
    for (const [key, item] of value as typeof copy) copy.set(copyPart(key), copyPart(item));
    return copy;
  }

  function copyByLibrary(value: object): object {
    try {
      return unpack(pack(value, classes), classes) as object;
    } catch (error) {
      if (foreign === 'share') return value;
      throw error;
    }
  }

  return <T>(value: T): T => {
    if (typeof value !== 'object' || value === null) return value;
    try {
      return copyRecord(value) as T;
    } catch (error) {
      depth = 0;
      if (error !== LEAVE) throw error;
      return copyByLibrary(value) as T;
    }
  };
}
