/**
 * Values in a ring are runs of 32-bit words. The low bits of the first word say what follows:
 *
 *     ...0    an integer, in the upper 31 bits
 *     ..01    a string from the dictionary, by the id in the upper 30 bits
 *     ..11    a `Tag` in the low byte, and a count or id in the upper 24 bits
 *
 * Checkpoints hold values in this form too, so the tags below `FirstFrame` must keep their meaning.
 */
export const enum Tag {
  /** Then a 64-bit float. */
  Float = 0x03,
  /** Then the fields of the shape with this id. */
  Shape = 0x07,
  /** Then this many one-byte characters. */
  Narrow = 0x0b,
  /** Then this many UTF-16 code units. */
  Wide = 0x0f,
  /** Then a string, which takes this id in the dictionary. */
  Define = 0x13,
  /** One of `CONSTANTS`. */
  Constant = 0x17,
  BigInt = 0x1b,
  Array = 0x1f,
  /** Then a class id and this many names and values: an object with no shape id. */
  Fields = 0x23,
  Date = 0x27,
  Map = 0x2b,
  Set = 0x2f,
  /** Then a length and bytes, for this entry of `VIEWS`. */
  View = 0x33,
  /** Tags from here up are not values; they belong to the channel. */
  FirstFrame = 0x83,
  /** Then a 64-bit float: the timestamp of the records that follow. */
  Timestamp = 0x9b,
  /** Then two: a timestamp as above, and a watermark that is both the channel's and the records'. */
  Time = 0x9f,
}

export const enum Position {
  /** Returned in place of a position when a value was not written. Past the end of any ring. */
  Overflow = 1 << 29,
}

export const CONSTANTS = [undefined, null, false, true] as const;

export const VIEWS = [
  Buffer,
  Uint8Array,
  Int8Array,
  Uint8ClampedArray,
  Uint16Array,
  Int16Array,
  Uint32Array,
  Int32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
] as const;

export const VIEW_PROTOTYPES: readonly object[] = VIEWS.map((type) => type.prototype);

/** Nesting past this is taken for a cycle, which only the library codec can follow. */
export const MAX_DEPTH = 100;

/** Views of the memory that holds an edge's rings. Positions are indexes into `words`. */
export class WireMemory {
  readonly words: Int32Array;
  readonly floats: Float64Array;
  readonly units: Uint16Array;
  readonly bytes: Buffer;
  readonly view: DataView;

  constructor(buffer: ArrayBufferLike) {
    this.words = new Int32Array(buffer);
    this.floats = new Float64Array(buffer, 0, Math.floor(buffer.byteLength / 8));
    this.units = new Uint16Array(buffer);
    this.bytes = Buffer.from(buffer);
    this.view = new DataView(buffer);
  }
}

export function corrupt(what: string): never {
  throw new Error(`A channel holds corrupt data: ${what}.`);
}
