import { types } from 'node:util';
import { show } from '../../core/errors.js';

/** Deeper values take the slow path, which can tell a cycle. */
const DEEPEST_QUICK = 32;

/** All but the characters that stand for themselves in a JSON string. */
const NEEDS_ESCAPE = /[^ !#-[\]-\ud7ff]/;

/** How far `render` has come in a record. */
interface Walk {
  /** The record's name in messages. */
  readonly root: string;
  /** Ends the error for a value that JSON would change. With none, it takes its nearest form. */
  readonly advice: string | undefined;
  /** The values that hold the current one, and the key that leads on from each. */
  readonly outer: unknown[];
  readonly keys: (string | number | undefined)[];
}

/**
 * As `JSON.stringify`, with a bigint as an integer. Throws, ending with `advice`, if that would
 * change anything but a Date or an undefined field.
 */
export function exactJson(value: unknown, advice: string, root = 'record'): string {
  if (suitsStringify(value, 0, true)) return JSON.stringify(value);
  return render(value, { root, advice, outer: [], keys: [] });
}

/** JSON for any value without a cycle. What JSON lacks takes its nearest form, and never vanishes. */
export function nearestJson(value: unknown): string {
  if (suitsStringify(value, 0, false)) return JSON.stringify(value);
  return render(value, { root: 'record', advice: undefined, outer: [], keys: [] });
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

function isValidDate(value: unknown): value is Date {
  return types.isDate(value) && !Number.isNaN(value.getTime());
}

/** Whether `JSON.stringify`, which is quicker than `render`, gives the same text. */
function suitsStringify(value: unknown, depth: number, dropsUndefined: boolean): boolean {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return true;
  if (typeof value === 'number') {
    return Math.abs(value) <= Number.MAX_SAFE_INTEGER && !Object.is(value, -0);
  }
  if (typeof value !== 'object' || depth === DEEPEST_QUICK) return false;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) {
      if (!suitsStringify(value[i], depth + 1, dropsUndefined)) return false;
    }
    return true;
  }
  if (!isPlain(value)) return isValidDate(value);
  const fields = value as Record<string, unknown>;
  for (const name in fields) {
    const field = fields[name];
    if (field === undefined ? !dropsUndefined : !suitsStringify(field, depth + 1, dropsUndefined))
      return false;
  }
  return true;
}

function quote(text: string): string {
  return NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`;
}

function render(value: unknown, walk: Walk): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'bigint' || typeof value === 'boolean' || value === null) return `${value}`;
  if (typeof value === 'number' && Number.isFinite(value)) {
    // In plain digits it would read back as a bigint.
    if (Math.abs(value) > Number.MAX_SAFE_INTEGER) return value.toExponential();
    return Object.is(value, -0) ? '-0' : `${value}`;
  }
  const { outer, keys, advice } = walk;
  if (outer.includes(value))
    throw new TypeError(`${pathOf(walk)} contains itself, which JSON cannot.`);
  const depth = outer.push(value) - 1;
  let text = '';
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) {
      keys[depth] = i;
      text += (i === 0 ? '' : ',') + render(value[i], walk);
    }
    text = `[${text}]`;
  } else if (typeof value === 'object' && isPlain(value)) {
    for (const name of Object.keys(value)) {
      const field = (value as Record<string, unknown>)[name];
      if (field === undefined && advice !== undefined) continue;
      keys[depth] = name;
      text += `${text === '' ? '' : ','}${quote(name)}:${render(field, walk)}`;
    }
    text = `{${text}}`;
  } else {
    keys[depth] = undefined;
    if (isValidDate(value)) text = render(value.toJSON(), walk);
    else if (advice === undefined) text = render(nearest(value), walk);
    else
      throw new TypeError(`${pathOf(walk)} is ${show(value)}, which JSON would change. ${advice}`);
  }
  outer.pop();
  return text;
}

function pathOf({ root, outer, keys }: Walk): string {
  const steps = keys.slice(0, outer.length).filter((key) => key !== undefined);
  return root + steps.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
}
