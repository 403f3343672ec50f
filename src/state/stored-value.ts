import { isHole } from '../records/arrays.js';
import { type Base, BASES, builtInOf } from '../records/built-ins.js';
import { emptyCopy } from '../records/deep-copy.js';
import { defineField } from '../records/fields.js';
import { type Serialiser, V8 } from '../records/packing.js';
import type { Portable } from '../records/portable.js';
import { isWide } from '../records/text.js';
import { bytesOf } from '../records/views.js';
import { CONSTANTS } from '../records/wire.js';

// How checkpoints hold a value, as docs/checkpoints.md describes it. An object's contents come
// after the value that first mentions it, so neither depth nor cycles need recursion.

/** Stored, so entries may only be added, at the end. The first four are `CONSTANTS`. */
const enum Kind {
  Integer = 4,
  Float,
  Narrow,
  Wide,
  BigInt,
  Bytes,
  NewObject,
  NewName,
  Earlier,
}

/** Starts what V8's serialiser writes, and so every value of format 1. */
const V8_MARK = 0xff;

export const STORED: Serialiser = {
  write: (value) => new Writer().write(value),
  read: (bytes) => (bytes[0] === V8_MARK ? V8.read(bytes) : new Reader(bytes).read()),
};

class Writer {
  #bytes = Buffer.allocUnsafeSlow(256);
  #length = 0;
  /** Objects and names, numbered in the order of their first mention. */
  readonly #numbers = new Map<object | string, number>();

  write(value: Portable): Buffer {
    this.#value(value);
    for (const item of this.#numbers.keys()) if (typeof item === 'object') this.#contents(item);
    return this.#bytes.subarray(0, this.#length);
  }

  #value(value: unknown): void {
    if (typeof value === 'number') {
      if (Object.is(value | 0, value)) return this.#word(Kind.Integer, value);
      const at = this.#start(Kind.Float, 8);
      this.#bytes.writeDoubleLE(value, at);
    } else if (typeof value === 'string') {
      const wide = isWide(value);
      const at = this.#sized(wide ? Kind.Wide : Kind.Narrow, value.length * (wide ? 2 : 1));
      this.#bytes.write(value, at, wide ? 'utf16le' : 'latin1');
    } else if (typeof value === 'bigint') {
      this.#start(Kind.BigInt, 0);
      this.#value(value.toString());
    } else if (typeof value !== 'object' || value === null) {
      this.#start(CONSTANTS.indexOf(value as null), 0);
    } else if (this.#isNew(value, Kind.NewObject)) {
      this.#seed(value);
    }
  }

  #name(name: string): void {
    if (this.#isNew(name, Kind.NewName)) this.#value(name);
  }

  #isNew(item: object | string, kind: Kind): boolean {
    const number = this.#numbers.get(item);
    if (number === undefined) {
      this.#numbers.set(item, this.#numbers.size);
      this.#start(kind, 0);
    } else {
      this.#word(Kind.Earlier, number);
    }
    return number === undefined;
  }

  /** What is needed to make the object, as yet empty. */
  #seed(object: object): void {
    const base = builtInOf(Object.getPrototypeOf(object))!;
    this.#name(base.name);
    if (ArrayBuffer.isView(object) || object instanceof ArrayBuffer) {
      if (object instanceof ArrayBuffer && object.resizable) this.#value(object.maxByteLength);
      const bytes = ArrayBuffer.isView(object) ? bytesOf(object) : new Uint8Array(object);
      const at = this.#sized(Kind.Bytes, bytes.length);
      this.#bytes.set(bytes, at);
    } else if (object instanceof RegExp) {
      this.#value(`${object.flags}/${object.source}`);
    } else {
      const primitive = base.prototype.valueOf.call(object);
      this.#value(primitive === object ? undefined : primitive);
    }
  }

  #contents(object: object): void {
    if (object instanceof Map || object instanceof Set) {
      this.#value(object.size);
      for (const [key, item] of object.entries()) {
        this.#value(key);
        if (object instanceof Map) this.#value(item);
      }
    } else if (storesOwnFields(object)) {
      let dense = 0;
      if (Array.isArray(object)) {
        while (dense < object.length && !isHole(object, dense)) dense++;
        this.#value(object.length);
        this.#value(dense);
        for (let i = 0; i < dense; i++) this.#value(object[i]);
      }
      const names = Object.keys(object).slice(dense);
      this.#value(names.length);
      for (const name of names) {
        this.#name(name);
        this.#value((object as Record<string, unknown>)[name]);
      }
    }
  }

  #word(kind: Kind, word: number): void {
    const at = this.#start(kind, 4);
    this.#bytes.writeInt32LE(word, at);
  }

  #sized(kind: Kind, size: number): number {
    const at = this.#start(kind, 6 + size);
    return this.#bytes.writeUIntLE(size, at, 6);
  }

  /** Writes the kind, and returns where the `size` bytes after it go. May replace `#bytes`. */
  #start(kind: number, size: number): number {
    const at = this.#length;
    this.#length += 1 + size;
    if (this.#length > this.#bytes.length) {
      const larger = Buffer.allocUnsafeSlow(this.#length + Math.min(at + 1024, 1 << 28));
      this.#bytes.copy(larger, 0, 0, at);
      this.#bytes = larger;
    }
    this.#bytes[at] = kind;
    return at + 1;
  }
}

class Reader {
  readonly #bytes: Buffer;
  #position = 0;
  readonly #numbered: unknown[] = [];

  constructor({ buffer, byteOffset, byteLength }: Uint8Array) {
    this.#bytes = Buffer.from(buffer, byteOffset, byteLength);
  }

  read(): Portable {
    const value = this.#value<Portable>();
    for (const item of this.#numbered) if (typeof item === 'object') this.#fill(item!);
    return value;
  }

  #value<T>(): T;
  #value(): unknown {
    const kind = this.#bytes[this.#take(1)];
    switch (kind) {
      case Kind.Integer:
        return this.#bytes.readInt32LE(this.#take(4));
      case Kind.Float:
        return this.#bytes.readDoubleLE(this.#take(8));
      case Kind.Narrow:
        return this.#sized().toString('latin1');
      case Kind.Wide:
        return this.#sized().toString('utf16le');
      case Kind.BigInt:
        return BigInt(this.#value<string>());
      case Kind.Bytes:
        return this.#sized();
      case Kind.Earlier:
        return this.#numbered[this.#bytes.readInt32LE(this.#take(4))];
      case Kind.NewName:
      case Kind.NewObject: {
        const number = this.#numbered.push(undefined) - 1;
        const name = this.#value<string>();
        return (this.#numbered[number] = kind === Kind.NewName ? name : this.#create(name));
      }
      default:
        if (kind < CONSTANTS.length) return CONSTANTS[kind];
        throw new Error(`it has a value of the unknown kind ${kind}`);
    }
  }

  #create(baseName: string): object {
    const base: Base | undefined = BASES.get(baseName);
    if (base === undefined) throw new Error(`this version of Node has no ${baseName}`);
    if (base === ArrayBuffer) return this.#arrayBuffer();
    if (base !== RegExp) return emptyCopy(this.#value(), base);
    const [, flags, source] = /^(\w*)\/(.*)$/s.exec(this.#value())!;
    return new RegExp(source, flags);
  }

  #arrayBuffer(): ArrayBuffer {
    const first = this.#value<Buffer | number>();
    if (typeof first !== 'number') return new Uint8Array(first).buffer;
    const bytes = this.#value<Buffer>();
    const buffer = new ArrayBuffer(bytes.length, { maxByteLength: first });
    new Uint8Array(buffer).set(bytes);
    return buffer;
  }

  #fill(object: object): void {
    if (object instanceof Map) {
      for (let left = this.#value<number>(); left > 0; left--)
        object.set(this.#value(), this.#value());
    } else if (object instanceof Set) {
      for (let left = this.#value<number>(); left > 0; left--) object.add(this.#value());
    } else if (storesOwnFields(object)) {
      if (Array.isArray(object)) {
        const length = this.#value<number>();
        for (let left = this.#value<number>(); left > 0; left--) object.push(this.#value());
        object.length = length;
      }
      for (let left = this.#value<number>(); left > 0; left--) {
        defineField(object, this.#value(), this.#value());
      }
    }
  }

  #sized(): Buffer {
    const start = this.#take(this.#bytes.readUIntLE(this.#take(6), 6));
    return this.#bytes.subarray(start, this.#position);
  }

  #take(size: number): number {
    if (this.#position + size > this.#bytes.length) throw new Error('it is cut short');
    return (this.#position += size) - size;
  }
}

/** In a portable value, the fields of all other objects are among the repairs. */
function storesOwnFields(object: object): boolean {
  return Array.isArray(object) || Object.getPrototypeOf(object) === Object.prototype;
}
