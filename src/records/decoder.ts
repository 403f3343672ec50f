import { Buffer } from 'node:buffer';
import { ClassId, type ClassTable } from './classes.js';
import type { ShapeDefinition } from './encoder.js';
import { defineField } from './fields.js';
import { compileShapeReader, type Read, type ReadCursor, type ShapeReader } from './shape-code.js';
import { MAX_FIELDS } from './shapes.js';
import { intern, readNarrow, readWide } from './text.js';
import { CONSTANTS, corrupt, MAX_DEPTH, Tag, VIEWS, type WireMemory } from './wire.js';

const MAX_TEXT_ID = 1 << 16;
/** Later entries are more often strings that never come again. */
const MOST_INTERNED = 1 << 14;
/** V8 keeps so many bytes in its heap, until native code asks for them. */
const LARGEST_ON_HEAP = 64;
const HINTS: readonly unknown[] = ['number', 'string', 'object', 'other'];

/** Reads what `Encoder` writes, for all of one subtask's channels on one edge. */
export class Decoder {
  readonly #memory: WireMemory;
  readonly #classes: ClassTable;
  /** Shared between channels, so that operators see one class of object per shape. */
  readonly #signatures = new Map<string, ShapeReader>();
  /** By definition, since most channels send the same one. */
  readonly #readers = new Map<string, ShapeReader>();
  #depth = 0;
  /** Those of a shape that is about to be learned, rather than maps. */
  #firstObjects = 64;

  constructor(memory: WireMemory, classes: ClassTable) {
    this.#memory = memory;
    this.#classes = classes;
  }

  /** Takes the JSON of the next `ShapeDefinition` on a channel. */
  define(json: string, cursor: ReadCursor): void {
    if (!this.#readers.has(json)) this.#readers.set(json, this.#readerOf(parseDefinition(json)));
    cursor.shapes.push(this.#readers.get(json)!);
  }

  /** Writers may give one shape different hints. The first stands. */
  #readerOf({ classId, names, hints }: ShapeDefinition): ShapeReader {
    const signature = JSON.stringify([classId, names]);
    let reader = this.#signatures.get(signature);
    if (reader === undefined) {
      const prototype =
        classId === ClassId.Tuple
          ? Array.prototype
          : (this.#classes.prototypeOf(classId) ?? corrupt('an unknown class'));
      reader = compileShapeReader({ prototype, names }, hints, this.#memory, this.readValue);
      this.#signatures.set(signature, reader);
    }
    return reader;
  }

  readonly readValue: Read = (p, cursor) => {
    const word = this.#memory.words[p];
    const count = word >>> 8;
    take(cursor, p++, 1);
    if ((word & 1) === 0) return word >> 1;
    if ((word & 3) === 1) return cursor.texts[word >> 2] ?? corrupt('an unknown string');
    switch (word & 255) {
      case Tag.Float:
        take(cursor, p, 2);
        return this.#memory.view.getFloat64(p * 4, true);
      case Tag.Narrow:
        take(cursor, p, (count + 3) >> 2);
        return readNarrow(this.#memory, p, count);
      case Tag.Shape:
        return (cursor.shapes[count] ?? corrupt('an unknown shape')).read(p, cursor);
      case Tag.Constant:
        return count < CONSTANTS.length ? CONSTANTS[count] : corrupt('an unknown constant');
      default:
        return this.#readNested(word & 255, count, p, cursor);
    }
  };

  /** Without a limit, nested arrays could each claim the whole batch, or overflow the stack. */
  #readNested(tag: number, count: number, p: number, cursor: ReadCursor): unknown {
    if (++this.#depth > 2 * MAX_DEPTH) corrupt('values nested too deeply');
    const value =
      tag === Tag.Array
        ? this.#readArray(count, cursor)
        : this.#readLessCommon(tag, count, p, cursor);
    this.#depth--;
    return value;
  }

  #readLessCommon(tag: number, count: number, p: number, cursor: ReadCursor): unknown {
    switch (tag) {
      case Tag.Wide:
        take(cursor, p, (count + 1) >> 1);
        return readWide(this.#memory, p, count);
      case Tag.Define: {
        if (count >= MAX_TEXT_ID) corrupt('a string id out of range');
        // Filling the gap keeps the array a plain list.
        while (cursor.texts.length < count) cursor.texts.push(undefined);
        const text = this.#nextText(cursor);
        return (cursor.texts[count] = count < MOST_INTERNED ? intern(text) : text);
      }
      case Tag.BigInt:
        take(cursor, p, 2);
        return this.#memory.view.getBigInt64(p * 4, true);
      case Tag.Fields:
        return this.#readFields(count, p, cursor);
      case Tag.Date: {
        const time = this.#next(cursor);
        return typeof time === 'number' ? new Date(time) : corrupt('a date that is not a number');
      }
      case Tag.Map: {
        const map = new Map<unknown, unknown>();
        for (let i = 0; i < count; i++) map.set(this.#next(cursor), this.#next(cursor));
        return map;
      }
      case Tag.Set:
        return new Set(this.#readArray(count, cursor));
      case Tag.View:
        return this.#readView(count, p, cursor);
      default:
        return corrupt(`the unknown tag ${tag}`);
    }
  }

  #next(cursor: ReadCursor): unknown {
    return this.readValue(cursor.position, cursor);
  }

  #nextText(cursor: ReadCursor): string {
    const text = this.#next(cursor);
    return typeof text === 'string' ? text : corrupt('a name that is not a string');
  }

  #readArray(length: number, cursor: ReadCursor): unknown[] {
    // Tuples as literals: a growing array would reserve 17 slots.
    if (length === 2) return [this.#next(cursor), this.#next(cursor)];
    if (length === 3) return [this.#next(cursor), this.#next(cursor), this.#next(cursor)];
    if (cursor.position + length > cursor.end) corrupt('an array that runs past its batch');
    // oxlint-disable-next-line unicorn/no-new-array
    const array = new Array<unknown>(length);
    for (let i = 0; i < length; i++) array[i] = this.#next(cursor);
    return array;
  }

  #readFields(count: number, p: number, cursor: ReadCursor): object {
    take(cursor, p, 1);
    const prototype = this.#classes.prototypeOf(this.#memory.words[p]);
    if (prototype === undefined) corrupt('an unknown class');
    const object = prototype === Object.prototype ? {} : Object.create(prototype);
    for (let i = 0; i < count; i++) defineField(object, this.#nextText(cursor), this.#next(cursor));
    // V8 keeps many added fields in a hash table, and one such object slows the user's function for good.
    return prototype === Object.prototype && this.#firstObjects-- > 0 ? { ...object } : object;
  }

  #readView(kind: number, p: number, cursor: ReadCursor): ArrayBufferView {
    const byteLength = this.#memory.words[p] >>> 0;
    take(cursor, p, 1 + Math.ceil(byteLength / 4));
    const type = VIEWS[kind] as Uint8ArrayConstructor | undefined;
    if (!type || byteLength % type.BYTES_PER_ELEMENT !== 0) corrupt('an unknown kind of array');
    const bytes = kind === 0 ? Buffer.alloc(byteLength) : new Uint8Array(byteLength);
    const from = this.#memory.bytes;
    const start = p * 4 + 4;
    if (byteLength > LARGEST_ON_HEAP) from.copy(bytes, 0, start, start + byteLength);
    else for (let i = 0; i < byteLength; i++) bytes[i] = from[start + i];
    return kind === 0 || type === Uint8Array ? bytes : new type(bytes.buffer as ArrayBuffer);
  }
}

function parseDefinition(json: string): ShapeDefinition {
  let definition: ShapeDefinition;
  try {
    definition = Object(JSON.parse(json));
  } catch {
    corrupt('a shape that is not JSON');
  }
  const { classId, names, hints } = definition;
  const isValid =
    Number.isInteger(classId) &&
    Array.isArray(names) &&
    Array.isArray(hints) &&
    names.length <= MAX_FIELDS &&
    names.length === hints.length &&
    names.every((name, i) => typeof name === 'string' && HINTS.includes(hints[i]));
  return isValid ? definition : corrupt('a malformed shape');
}

function take(cursor: ReadCursor, p: number, wordCount: number): void {
  if (p + wordCount > cursor.end) corrupt('a value that runs past its batch');
  cursor.position = p + wordCount;
}
