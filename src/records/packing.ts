import { deserialize, serialize } from 'node:v8';
import { types } from 'node:util';
import { messageOf } from '../core/errors.js';
import { ClassId, type ClassTable } from './classes.js';
import { VIEWS } from './wire.js';

// The codec for rare and large records: V8's serialiser, plus what it would drop in silence.

const BUILT_INS = new Set<unknown>(
  [
    [
      Array,
      Map,
      Set,
      Date,
      RegExp,
      ArrayBuffer,
      DataView,
      Number,
      String,
      Boolean,
      BigInt,
      ...VIEWS,
    ],
    [Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError],
  ]
    .flat()
    .map((type) => type.prototype),
);

/** Puts back an object's class, and the fields of a built-in. The serialiser keeps identity. */
type Repair = [target: object, classId: number, fields: object | undefined];

class Refusal {
  readonly path: string[] = [];
  constructor(readonly value: unknown) {}
}

export function isBuiltIn(prototype: object | null): boolean {
  return BUILT_INS.has(prototype);
}

/** Serialises a value, or throws an error that names the part that cannot be. */
export function pack(value: unknown, classes: ClassTable, root = 'record'): Buffer {
  const repairs: Repair[] = [];
  const seen = new Set<object>();

  function visit(part: unknown): Refusal | undefined {
    if (typeof part === 'function' || typeof part === 'symbol') return new Refusal(part);
    if (typeof part !== 'object' || part === null || seen.has(part)) return undefined;
    seen.add(part);
    const prototype = Object.getPrototypeOf(part);
    const classId = classes.idOf(prototype);
    if (classId < 0 && !BUILT_INS.has(prototype) && !isForeignPlain(part)) return new Refusal(part);
    if (ArrayBuffer.isView(part) || types.isStringObject(part)) return undefined;

    const values = Object.values(part);
    const keepsFields = classId === ClassId.Plain || Array.isArray(part) || !hasSlots(part);
    const fields = keepsFields || values.length === 0 ? undefined : { ...part };
    if (classId > ClassId.Plain || fields) repairs.push([part, classId, fields]);

    const step = (index: number): string => describeField(Object.keys(part)[index]);
    return visitAll(values, step) ?? (keepsFields ? undefined : visitSlots(part));
  }

  function visitSlots(part: object): Refusal | undefined {
    if (part instanceof Error) return visitAll([part.cause], () => '.cause');
    if (!(part instanceof Map || part instanceof Set)) return undefined;
    const keys = visitAll(part.keys(), (index) => `.keys()[${index}]`);
    return keys ?? visitAll(part.values(), (index) => `.values()[${index}]`);
  }

  function visitAll(parts: Iterable<unknown>, step: (index: number) => string) {
    let index = 0;
    for (const part of parts) {
      const refusal = visit(part);
      if (refusal) {
        refusal.path.unshift(step(index));
        return refusal;
      }
      index++;
    }
    return undefined;
  }

  const refusal = visit(value);
  if (refusal) throw refusalError(root + refusal.path.join(''), refusal.value);
  return serialize([value, repairs]);
}

/** Views in the result point into `bytes`, which the caller must give up. */
export function unpack(bytes: Uint8Array, classes: ClassTable): unknown {
  try {
    return restore(bytes, classes);
  } catch (cause) {
    throw new Error(`A serialised value is corrupt: ${messageOf(cause)}`, { cause });
  }
}

function restore(bytes: Uint8Array, classes: ClassTable): unknown {
  const [value, repairs] = deserialize(bytes) as [unknown, Repair[]];
  for (const [target, classId, fields] of repairs) {
    if (fields) Object.defineProperties(target, Object.getOwnPropertyDescriptors(fields));
    const prototype = classes.prototypeOf(classId);
    if (classId <= ClassId.Plain) continue;
    if (prototype === undefined) throw new Error('It is of a class that is not registered.');
    Object.setPrototypeOf(target, prototype);
  }
  return value;
}

function hasSlots(value: object): boolean {
  return [Map, Set, Date, RegExp, Error, ArrayBuffer].some((type) => value instanceof type);
}

/** A plain object or array made in another `vm` context, as test runners do. */
function isForeignPlain(value: object): boolean {
  const name = Object.getPrototypeOf(value).constructor?.name;
  return !(value instanceof Object) && (name === 'Object' || name === 'Array');
}

function describeField(name: string): string {
  if (/^[A-Za-z_$][\w$]*$/.test(name)) return `.${name}`;
  return /^\d+$/.test(name) ? `[${name}]` : `[${JSON.stringify(name)}]`;
}

function refusalError(path: string, value: unknown): TypeError {
  let what = `a ${typeof value}`;
  let fix = 'Leave it out, or replace it with plain data.';
  if (value instanceof Promise) {
    what = 'a Promise';
    fix = 'Await it in mapAsync first.';
  } else if (value instanceof SharedArrayBuffer) {
    what = 'a SharedArrayBuffer';
    fix = "Pass it in the job's params.";
  } else if (typeof value === 'object') {
    const name = Object.getPrototypeOf(value).constructor?.name || 'an unnamed class';
    what = `an instance of ${name}`;
    fix = `Convert it to plain data or, if the class is yours, call env.registerClass(${name}).`;
  }
  return new TypeError(`${path} is ${what}, which cannot be copied or cross threads. ${fix}`);
}
