import type { ClassTable } from '../records/classes.js';
import { Decoder } from '../records/decoder.js';
import { Dictionary } from '../records/dictionary.js';
import { Encoder } from '../records/encoder.js';
import type { ReadCursor } from '../records/shape-code.js';
import { Position, Tag, WireMemory } from '../records/wire.js';

// Many small values, written by the code that is compiled for their shapes: ten times as fast as
// `stored-value.ts`. Checkpoints store these lists, so the value tags of `wire.ts` never change.

/** A list as it is stored. Where `Tag.FirstFrame` stands in `words`, the value is the next of `rare`. */
export interface StoredList {
  readonly shapes: readonly string[];
  readonly words: Int32Array;
  readonly rare: readonly unknown[];
}

const LARGEST_VALUE_WORDS = 1 << 16;

/** A list that is being written. */
export class ValueList {
  words = new Int32Array(64);
  length = 0;
  readonly rare: unknown[] = [];
}

/** Writes to any number of lists. Keep one for long: it compiles code for the shapes that it meets. */
export class ListWriter {
  readonly #scratch = new WireMemory(new ArrayBuffer((LARGEST_VALUE_WORDS + 16) * 4));
  readonly #target = { position: 0, end: LARGEST_VALUE_WORDS, known: new Uint8Array(1) };
  readonly #encoder: Encoder;
  readonly #shapes: string[] = [];

  constructor(classes: ClassTable) {
    // A dictionary with no room, because each list must stand alone.
    this.#encoder = new Encoder(this.#scratch, new Dictionary(1), classes);
  }

  add(list: ValueList, value: unknown): void {
    const encoder = this.#encoder;
    const isObject = typeof value === 'object' && value !== null;
    let end = isObject
      ? encoder.writeRecord(value, 0, this.#target)
      : encoder.writeValue(value, 0, this.#target);
    if (end >= Position.Overflow) end = this.#writeAgain(list, value);
    if (list.length + end > list.words.length) {
      const larger = new Int32Array((list.length + end) * 2);
      larger.set(list.words);
      list.words = larger;
    }
    const { words } = this.#scratch;
    for (let i = 0, { length, words: into } = list; i < end; i++) into[length + i] = words[i];
    list.length += end;
  }

  finish({ words, length, rare }: ValueList): StoredList {
    return { shapes: this.#shapes, words: words.subarray(0, length), rare };
  }

  #writeAgain(list: ValueList, value: unknown): number {
    const encoder = this.#encoder;
    let end: number = Position.Overflow;
    while (end >= Position.Overflow && encoder.newShapes.length > 0) {
      for (const shape of encoder.newShapes.splice(0)) this.#shapes.push(JSON.stringify(shape));
      encoder.rollBack(this.#target);
      end = encoder.writeValue(value, 0, this.#target);
    }
    if (end < Position.Overflow) return end;
    encoder.rollBack(this.#target);
    encoder.metRareValue = false;
    list.rare.push(value);
    this.#scratch.words[0] = Tag.FirstFrame;
    return 1;
  }
}

/** Reads lists of at most `capacityWords`. */
export class ListReader {
  readonly #memory: WireMemory;
  readonly #decoder: Decoder;

  constructor(classes: ClassTable, capacityWords: number) {
    this.#memory = new WireMemory(new ArrayBuffer(capacityWords * 4));
    this.#decoder = new Decoder(this.#memory, classes);
  }

  read({ shapes, words, rare }: StoredList): unknown[] {
    this.#memory.words.set(words);
    const cursor: ReadCursor = { position: 0, end: words.length, texts: [], shapes: [] };
    for (const shape of shapes) this.#decoder.define(shape, cursor);
    const values: unknown[] = [];
    for (let nextRare = 0; cursor.position < cursor.end;) {
      if (words[cursor.position] !== Tag.FirstFrame) {
        values.push(this.#decoder.readValue(cursor.position, cursor));
      } else {
        values.push(rare[nextRare++]);
        cursor.position++;
      }
    }
    return values;
  }
}
