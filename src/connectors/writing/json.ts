import { types } from 'node:util';
import { show } from '../../core/errors.js';

/** Deeper values take the slow path, which can tell a cycle. */
const DEEPEST_QUICK = 32;

/** Gives a stand-in for a value that JSON cannot hold, or throws. */
type Substitute = (value: unknown, path: string) => unknown;

/** JSON that parses back to an equal value. Otherwise throws, ending with `advice`. */
export function exactJson(value: unknown, advice: string, path = 'record'): string {
  if (isExact(value, 0)) return JSON.stringify(value);
  return render(value, path, [], (part, at) => {
    throw new TypeError(`${at} is ${show(part)}, which JSON would change. ${advice}`);
  });
}

/** JSON for any value without a cycle. What JSON lacks takes its nearest form, and never vanishes. */
export function nearestJson(value: unknown): string {
  return isExact(value, 0) ? JSON.stringify(value) : render(value, 'record', [], nearest);
}

function nearest(value: unknown): unknown {
  if (value === undefined) return null;
  if (typeof value !== 'object' || types.isRegExp(value)) return String(value);
  const object = value as { toJSON?: () => unknown };
  if (types.isAnyArrayBuffer(value)) return [...new Uint8Array(value)];
  if (types.isDataView(value)) {
    return [...new Uint8Array(value.buffer, value.byteOffset, value.byteLength)];
  }
  if (types.isMap(value) || types.isSet(value) || types.isTypedArray(value)) return [...value];
  if (types.isBoxedPrimitive(value)) return object.valueOf();
  if (typeof object.toJSON === 'function') return object.toJSON();
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  return { ...value };
}

function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return true;
  // Another realm's plain object, as test runners make.
  return Object.getPrototypeOf(prototype) === null;
}

function isExact(value: unknown, depth: number): boolean {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return true;
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value !== 'object' || depth === DEEPEST_QUICK) return false;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) if (!isExact(value[i], depth + 1)) return false;
    return true;
  }
  if (!isPlain(value)) return false;
  const fields = value as Record<string, unknown>;
  for (const name in fields) if (!isExact(fields[name], depth + 1)) return false;
  return true;
}

function render(value: unknown, path: string, outer: unknown[], substitute: Substitute): string {
  if (Object.is(value, -0)) return '-0';
  if (isExact(value, DEEPEST_QUICK)) return JSON.stringify(value);
  if (outer.includes(value)) throw new TypeError(`${path} contains itself, which JSON cannot.`);
  const inner = (part: unknown, at: string): string => render(part, at, outer, substitute);
  outer.push(value);
  let text: string;
  if (Array.isArray(value)) {
    text = `[${Array.from(value, (item, index) => inner(item, `${path}[${index}]`)).join(',')}]`;
  } else if (typeof value === 'object' && isPlain(value!)) {
    const fields = Object.entries(value!).map(
      ([name, field]) => `${JSON.stringify(name)}:${inner(field, `${path}.${name}`)}`,
    );
    text = `{${fields.join(',')}}`;
  } else {
    text = inner(substitute(value, path), path);
  }
  outer.pop();
  return text;
}
