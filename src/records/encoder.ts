import { apart } from '../core/specialise.js';
import { hasFields, isHole, looksDense } from './arrays.js';
import { ClassId, type ClassTable } from './classes.js';
import { type Dictionary } from './dictionary.js';
import { Checked, FieldChecks } from './fields.js';
import { Repeats } from './repeats.js';
import {
  compileNumberWriter,
  compileShapeWriter,
  compileStringWriter,
  type Hint,
  SCALAR_WORDS,
  type ShapeWriter,
  type Write,
  type WriterParts,
  type WriteTarget,
} from './shape-code.js';
import { type Shape, ShapeTable } from './shapes.js';
import { writeText } from './text.js';
import { bytesOf } from './views.js';
import { CONSTANTS, MAX_DEPTH, Position, Tag, VIEW_PROTOTYPES, type WireMemory } from './wire.js';

/** What a reader must be told before it meets a shape. Ids count up from 0. */
export interface ShapeDefinition {
  readonly classId: number;
  readonly names: readonly string[];
  readonly hints: readonly Hint[];
}

/** Records are guessed to have a shape that has come this often in a row, until as many have had another. */
const RUN_TO_GUESS = 32;

/**
 * Writes the records of one edge's writer straight into its rings. A write that returns
 * `Position.Overflow` lacked room, met a new shape or met a rare value, and must be rolled back.
 */
export class Encoder {
  /** Shapes learned but not yet sent to the readers. The caller sends and removes them. */
  readonly newShapes: ShapeDefinition[] = [];
  readonly writeNumber: Write<number>;
  readonly writeString: Write<string>;
  /** For records that are objects. Changes as the stream does. */
  writeRecord: Write<object>;
  /** Whether the last overflow was for a value that no amount of room would help. */
  metRareValue = false;

  readonly #memory: WireMemory;
  readonly #classes: ClassTable;
  readonly #parts: WriterParts;
  readonly #shapes = new ShapeTable<ShapeWriter>((shape, sample) => this.#learn(shape, sample));
  readonly #checks = new FieldChecks();
  readonly #repeats = new Repeats();
  readonly #writeItem: Write<string>;
  readonly #writeName: Write<string>;
  /** Position and id of each string defined since the last `rollBack`. */
  readonly #defined: number[] = [];
  #definedCount = 0;
  #shapeCount = 0;
  #depth = 0;
  #lastShape: ShapeWriter | undefined = undefined;
  #run = 0;

  constructor(memory: WireMemory, dictionary: Dictionary, classes: ClassTable) {
    this.#memory = memory;
    this.#classes = classes;
    this.#parts = {
      memory,
      dictionary,
      repeats: this.#repeats,
      rare: () => this.#rare(),
      writeValue: this.writeValue,
      writeOther: apart((value, p, target) => this.#writeNested(value, p, target)),
      writeUnknownText: apart((text, id, p, target) => this.#writeUnknownText(text, id, p, target)),
    };
    this.writeNumber = compileNumberWriter(memory);
    this.writeString = compileStringWriter(this.#parts);
    this.#writeItem = compileStringWriter(this.#parts);
    this.#writeName = compileStringWriter(this.#parts);
    this.writeRecord = this.#parts.writeOther;
  }

  readonly writeValue: Write = (value, p, target) => {
    if (p + SCALAR_WORDS > target.end) return Position.Overflow;
    if (typeof value === 'number') return this.writeNumber(value, p, target);
    if (typeof value === 'string') return this.#writeItem(value, p, target);
    if (typeof value === 'object' && value !== null) return this.#writeNested(value, p, target);
    if (typeof value === 'bigint') {
      if (BigInt.asIntN(64, value) !== value) return this.#rare();
      this.#memory.words[p] = Tag.BigInt;
      this.#memory.view.setBigInt64(p * 4 + 4, value, true);
      return p + 3;
    }
    const constant = CONSTANTS.indexOf(value as null);
    if (constant < 0) return this.#rare();
    this.#memory.words[p] = (constant << 8) | Tag.Constant;
    return p + 1;
  };

  /** Forgets what an overflowed write defined. Call it too before positions are reused. */
  rollBack(target: WriteTarget): void {
    for (let i = this.#definedCount - 2; i >= 0; i -= 2) {
      if (this.#defined[i] < target.position || this.#defined[i] >= target.end) break;
      target.known[this.#defined[i + 1]] = 0;
    }
    this.#definedCount = this.#depth = 0;
  }

  #rare(): number {
    this.metRareValue = true;
    return Position.Overflow;
  }

  #writeUnknownText(text: string, id: number, p: number, target: WriteTarget): number {
    if (id > 0) {
      target.known[id] = 1;
      this.#defined[this.#definedCount++] = p;
      this.#defined[this.#definedCount++] = id;
      this.#memory.words[p++] = (id << 8) | Tag.Define;
    }
    return writeText(this.#memory, text, p, target.end);
  }

  #writeNested(value: object, p: number, target: WriteTarget): number {
    if (++this.#depth > MAX_DEPTH) return this.#rare();
    p = this.#writeObject(value, p, target);
    this.#depth--;
    return p;
  }

  #isRare(builtIn: object, type: number, elements: number): boolean {
    return this.#repeats.isRepeat(builtIn, elements) || this.#checks.findsFields(builtIn, type);
  }

  #writeObject(value: object, p: number, target: WriteTarget): number {
    if (p + SCALAR_WORDS > target.end) return Position.Overflow;
    if (p === target.position) this.#repeats.startWalk();
    if (Array.isArray(value)) return this.#writeArray(value, p, target);
    const prototype = Object.getPrototypeOf(value);
    const classId =
      prototype === Object.prototype ? ClassId.Plain : this.#classes.ordinaryIdOf(prototype);
    if (classId < 0) return this.#writeBuiltIn(value, prototype, p, target);

    const shape = prototype === null ? undefined : this.#shapes.find(value, prototype);
    if (this.newShapes.length > 0) return Position.Overflow;
    if (shape === undefined) return this.#writeFields(value, classId, p, target);
    return this.#repeats.isRepeat(value, 0)
      ? this.#rare()
      : this.#writeShape(shape, value, p, target);
  }

  #writeShape(shape: ShapeWriter, value: object, p: number, target: WriteTarget): number {
    if (p === target.position) this.#guess(shape);
    return shape.write(value, p, target);
  }

  #guess(shape: ShapeWriter): void {
    const isGuessing = this.writeRecord !== this.#parts.writeOther;
    if (!isGuessing && shape !== this.#lastShape) this.#run = 0;
    this.#lastShape = shape;
    if (++this.#run < RUN_TO_GUESS) return;
    this.#run = 0;
    this.writeRecord = isGuessing ? this.#parts.writeOther : shape.checkAndWrite;
  }

  #writeArray(array: unknown[], p: number, target: WriteTarget): number {
    const length = array.length;
    if (p + length >= target.end) return Position.Overflow;
    if (Object.getPrototypeOf(array) !== Array.prototype || !looksDense(array)) return this.#rare();
    if (this.#isRare(array, Checked.Array, length)) return this.#rare();
    const mayBeTuple = p === target.position && this.#checks.trusts(Checked.Array);
    const tuple = mayBeTuple ? this.#shapes.findTuple(array) : undefined;
    if (this.newShapes.length > 0) return Position.Overflow;
    if (tuple !== undefined) return this.#writeShape(tuple, array, p, target);
    this.#memory.words[p++] = (length << 8) | Tag.Array;
    for (let i = 0; i < length && p < Position.Overflow; i++) {
      const item = array[i];
      if (typeof item === 'number' && p + SCALAR_WORDS <= target.end) {
        p = this.writeNumber(item, p, target);
      } else {
        p =
          item === undefined && isHole(array, i) ? this.#rare() : this.writeValue(item, p, target);
      }
    }
    return p;
  }

  #writeFields(value: object, classId: number, p: number, target: WriteTarget): number {
    const names = Object.keys(value);
    if (this.#repeats.isRepeat(value, names.length)) return this.#rare();
    if (!this.#shapes.checkOrdinary(value, Object.getPrototypeOf(value))) return this.#rare();
    this.#checks.renew();
    this.#memory.words[p++] = (names.length << 8) | Tag.Fields;
    this.#memory.words[p++] = classId;
    for (const name of names) {
      if (p + SCALAR_WORDS > target.end) return Position.Overflow;
      p = this.#writeName(name, p, target);
      p = this.writeValue((value as Record<string, unknown>)[name], p, target);
    }
    return p;
  }

  #writeBuiltIn(value: object, prototype: object, p: number, target: WriteTarget): number {
    const { words } = this.#memory;
    if (ArrayBuffer.isView(value)) return this.#writeView(value, prototype, p, target);
    if (hasFields(value)) return this.#rare();
    if (prototype === Date.prototype) {
      if (this.#isRare(value, Checked.Date, 0)) return this.#rare();
      words[p] = Tag.Date;
      return this.writeValue((value as Date).getTime(), p + 1, target);
    }
    const isMap = prototype === Map.prototype;
    if (!isMap && prototype !== Set.prototype) return this.#rare();
    const collection = value as Map<unknown, unknown>;
    if (this.#isRare(value, isMap ? Checked.Map : Checked.Set, collection.size))
      return this.#rare();
    words[p++] = (collection.size << 8) | (isMap ? Tag.Map : Tag.Set);
    for (const [key, item] of collection.entries()) {
      p = this.writeValue(key, p, target);
      if (isMap) p = this.writeValue(item, p, target);
      if (p === Position.Overflow) break;
    }
    return p;
  }

  #writeView(view: ArrayBufferView, prototype: object, p: number, target: WriteTarget): number {
    const kind = VIEW_PROTOTYPES.indexOf(prototype);
    if (kind < 0) return this.#rare();
    const source = view instanceof Uint8Array ? view : bytesOf(view);
    // V8 reads `length` in line, and calls out for `byteLength`.
    const after = p + 2 + Math.ceil(source.length / 4);
    if (after > target.end) return Position.Overflow;
    if (this.#isRare(view, Checked.FirstView + kind, (after - p) >> 1)) return this.#rare();
    const { words, bytes } = this.#memory;
    words[p] = (kind << 8) | Tag.View;
    words[p + 1] = source.length;
    bytes.set(source, p * 4 + 8);
    return after;
  }

  #learn(shape: Shape, sample: object): ShapeWriter {
    const values: unknown[] = Object.values(sample);
    const children = values.map((value) =>
      typeof value === 'object' && value && Object.getPrototypeOf(value) === Object.prototype
        ? this.#shapes.find(value, Object.prototype, true)
        : undefined,
    );
    const hints = values.map((value, i): Hint => {
      const type = typeof value;
      if (type === 'number' || type === 'string') return type;
      return children[i] ? 'object' : 'other';
    });
    this.newShapes.push({
      classId: Array.isArray(sample) ? ClassId.Tuple : this.#classes.idOf(shape.prototype),
      names: shape.names,
      hints,
    });
    return compileShapeWriter(this.#shapeCount++, shape, hints, children, this.#parts);
  }
}
