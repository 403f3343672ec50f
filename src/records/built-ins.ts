import { EventEmitter } from 'node:events';
import { VIEWS } from './wire.js';

/** A built-in class whose contents can be read from outside, and so can be copied. */
export interface Base {
  readonly name: string;
  readonly prototype: object;
}

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

export const BASES: ReadonlyMap<string, Base> = new Map(
  [
    [Object, Array, Map, Set, Date, RegExp, Number, String, Boolean, BigInt],
    [Error, AggregateError, ...ERRORS],
    [ArrayBuffer, DataView, ...VIEWS, (globalThis as { Float16Array?: Base }).Float16Array ?? []],
  ]
    .flat(2)
    .map((base) => [base.name, base]),
);

const NATIVE = /\{\s*\[native code\]\s*\}$/;
/** State in a WeakMap, which is also what compilers turn private fields into. */
const WEAK_STATE = /__privateAdd\(|_classPrivateField|(?<!Reflect)\.set\(this\s*,/;

const known = new WeakMap<object, Base | undefined>();

/**
 * The built-in that objects with this prototype extend. There is none if they have private or
 * native state, which a copy would lack.
 */
export function baseOf(prototype: object | null): Base | undefined {
  if (prototype === Object.prototype || prototype === null) return Object;
  let base = known.get(prototype);
  if (base === undefined && !known.has(prototype)) {
    base = builtInOf(prototype);
    if (base === undefined && !hidesState(prototype)) {
      base = baseOf(Object.getPrototypeOf(prototype));
    }
    known.set(prototype, base);
  }
  return base;
}

/** Goes by name, because a test runner's `vm` context has built-ins of its own. */
export function builtInOf(prototype: object): Base | undefined {
  if (prototype === Object.prototype) return Object;
  if (prototype === Array.prototype) return Array;
  const type = classOf(prototype);
  const base = type && BASES.get(type.name);
  return base && (base === type || NATIVE.test(sourceOf(type!))) ? base : undefined;
}

export function isErrorBase(base: Base): boolean {
  return base === Error || base.prototype instanceof Error;
}

/** Whether an instance holds a function tied to it, through which a copy would change the original. */
export function holdsOwnMethod(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === null || builtInOf(prototype) !== undefined) return false;
  return Object.values(value).some(
    (field) =>
      typeof field === 'function' &&
      field.prototype === undefined &&
      (field.name.startsWith('bound ') || /=>[^]*\bthis\b/.test(sourceOf(field))),
  );
}

function classOf(prototype: object): Base | undefined {
  const type = Object.hasOwn(prototype, 'constructor') && prototype.constructor;
  return typeof type === 'function' ? type : undefined;
}

function sourceOf(code: object): string {
  return Function.prototype.toString.call(code);
}

function hidesState(prototype: object): boolean {
  // What can be disposed of, such as a timer, stands for something that a copy would not control.
  if (Object.hasOwn(prototype, Symbol.dispose)) return true;
  const type = classOf(prototype);
  // Iterators and generators have a tag but no class.
  if (type === undefined) return Object.hasOwn(prototype, Symbol.toStringTag);
  // Node writes these in JavaScript: streams and sockets, and globals such as Blob and Headers.
  if (type === EventEmitter || isNodeGlobal(type)) return true;
  const source = sourceOf(type);
  return NATIVE.test(source) || WEAK_STATE.test(source) || hasPrivateMembers(source);
}

/** A class that a program assigns to `globalThis` is enumerable there. */
function isNodeGlobal(type: Base): boolean {
  const global = Object.getOwnPropertyDescriptor(globalThis, type.name);
  return global?.enumerable === false && Reflect.get(globalThis, type.name) === type;
}

function hasPrivateMembers(source: string): boolean {
  const names = (pattern: RegExp) => Array.from(source.matchAll(pattern), (match) => match[1]);
  const declared = names(/[\s;{}*](#[\p{ID_Continue}$]+)/gu);
  const statics = names(/\bstatic\s*(?:async|get|set)?[\s*]*(#[\p{ID_Continue}$]+)/gu);
  const used = names(/\.(#[\p{ID_Continue}$]+)/gu);
  return used.some((name) => declared.includes(name) && !statics.includes(name));
}
