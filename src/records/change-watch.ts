import { types } from 'node:util';
import { crc32 } from 'node:zlib';
import { baseOf } from './built-ins.js';
import { fieldKeys } from './fields.js';
import { bytesOf } from './views.js';

/** Remembers what objects hold, at any depth, so that it can tell later whether one has changed. */
export class ChangeWatch<Label> {
  readonly #watched = new Map<object, { label: Label; contents: unknown[] }>();

  get isEmpty(): boolean {
    return this.#watched.size === 0;
  }

  has(value: object): boolean {
    return this.#watched.has(value);
  }

  add(value: object, label: Label): void {
    for (const parts = [value]; parts.length > 0;) {
      const part = parts.pop()!;
      if (this.#watched.has(part)) continue;
      const contents = contentsOf(part);
      this.#watched.set(part, { label, contents });
      for (const item of contents) if (typeof item === 'object' && item !== null) parts.push(item);
    }
  }

  /** The label of a value that has changed since it was added. */
  findChanged(): Label | undefined {
    for (const [part, { label, contents }] of this.#watched) {
      const now = contentsOf(part);
      if (now.length !== contents.length) return label;
      for (let i = 0; i < now.length; i++) if (!Object.is(now[i], contents[i])) return label;
    }
    return undefined;
  }

  clear(): void {
    this.#watched.clear();
  }
}

/** One level of an object, as a flat list. */
function contentsOf(part: object): unknown[] {
  const base = baseOf(Object.getPrototypeOf(part));
  const contents = base === Object ? [] : builtInContents(part);
  // Merely using these changes their other fields, such as `lastIndex` or a cache of Node's.
  const keys = base === undefined || base === RegExp ? Object.keys(part) : fieldKeys(part);
  // A getter is not called, since it may give a new value each time.
  for (const key of keys) contents.push(key, Object.getOwnPropertyDescriptor(part, key)!.value);
  return contents;
}

function builtInContents(part: object): unknown[] {
  if (Array.isArray(part)) return ([] as unknown[]).concat(part);
  if (types.isMap(part)) return [...part.keys()].concat([...part.values()]);
  if (types.isSet(part)) return [...part];
  if (types.isDate(part)) return [part.getTime()];
  const view = types.isArrayBuffer(part) ? new Uint8Array(part) : part;
  // Shared memory is there to be changed, and every thread sees the same.
  if (!ArrayBuffer.isView(view) || types.isSharedArrayBuffer(view.buffer)) return [];
  return view.byteLength === 0 ? [] : [crc32(bytesOf(view))];
}
