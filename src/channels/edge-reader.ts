import { Attention, type Push, Signal } from '../core/flow.js';
import { specialise } from '../core/specialise.js';
import type { ClassTable } from '../records/classes.js';
import { Decoder } from '../records/decoder.js';
import { unpack } from '../records/packing.js';
import { type Read, type ShapeLoop, type ShapeReader, Timing } from '../records/shape-code.js';
import { corrupt, Tag, type WireMemory } from '../records/wire.js';
import { Frame } from './ring-layout.js';
import type { RingReader } from './ring-reader.js';

/** Told of what is not a record. Returning false ends the read. */
export interface ChannelListener {
  onSignal(kind: Signal, value: number): boolean;
  onEnd(): void;
}

type ReadRecords = (ring: RingReader, budget: number) => number;

type Run = (shape: ShapeReader) => ShapeLoop;

const enum Repeats {
  /** A stream that mixes shapes would compile a loop for each, and leave it after one record. */
  ForOwnLoop = 16,
}

/** Pushes records until a frame of another kind, the budget's end, or a call for attention. */
function recordLoop(
  { words, view }: WireMemory,
  attention: Int32Array,
  readValue: Read,
  push: Push,
  run: Run,
  timing: Timing,
): ReadRecords {
  let lastShape = 0;
  let repeats = 0;
  let lastReader: ShapeReader | undefined;
  let loop: ShapeLoop;
  return (ring, budget) => {
    const { end, texts, shapes, time } = ring;
    let p = ring.position;
    let count = 0;
    while (p < end && count < budget) {
      const word = words[p];
      let value: unknown;
      if ((word & 1) === 0) {
        value = word >> 1;
        p++;
      } else if ((word & 3) === 1) {
        value = texts[word >> 2] ?? readValue(p, ring);
        p++;
      } else if ((word & 255) === Tag.Shape && word >>> 8 < shapes.length) {
        if (word !== lastShape) {
          lastShape = word;
          repeats = 0;
        } else if (repeats < Repeats.ForOwnLoop) {
          repeats++;
        } else {
          ring.position = p;
          if (lastReader !== shapes[word >>> 8]) loop = run((lastReader = shapes[word >>> 8]));
          count += loop(ring, word, budget - count);
          p = ring.position;
          if (attention[Attention.EndTurn] !== 0) break;
          continue;
        }
        value = shapes[word >>> 8].read(p + 1, ring);
        p = ring.position;
      } else if (word === Tag.Float) {
        value = view.getFloat64(p * 4 + 4, true);
        p += 3;
      } else if (word === Tag.Timestamp) {
        time.timestamp = view.getFloat64(p * 4 + 4, true);
        p += 3;
        continue;
      } else if (word === Tag.Time) {
        time.timestamp = view.getFloat64(p * 4 + 4, true);
        time.watermark = ring.newWatermark = view.getFloat64(p * 4 + 12, true);
        p += 5;
        if (timing === Timing.Watermarks) continue;
        break;
      } else if ((word & 255) < Tag.FirstFrame) {
        value = readValue(p, ring);
        p = ring.position;
      } else {
        break;
      }
      push(value, time);
      count++;
      if (attention[Attention.EndTurn] !== 0) break;
    }
    ring.position = p;
    return count;
  };
}

/** One downstream subtask's end of an edge: turns what its rings hold into records and signals. */
export class EdgeReader {
  readonly #memory: WireMemory;
  readonly #classes: ClassTable;
  readonly #attention: Int32Array;
  readonly #decoder: Decoder;
  readonly #push: Push;
  readonly #readRecords: ReadRecords;

  constructor(
    memory: WireMemory,
    classes: ClassTable,
    attention: Int32Array,
    push: Push,
    timing: Timing,
  ) {
    this.#memory = memory;
    this.#classes = classes;
    this.#attention = attention;
    this.#push = push;
    this.#decoder = new Decoder(memory, classes);
    const loops = new Map<ShapeReader, ShapeLoop>();
    const run: Run = (shape) => {
      if (!loops.has(shape)) loops.set(shape, shape.loop(push, attention, timing));
      return loops.get(shape)!;
    };
    const { readValue } = this.#decoder;
    this.#readRecords = specialise(recordLoop)(memory, attention, readValue, push, run, timing);
  }

  /** Reads from an acquired ring, and returns the number of records. */
  read(ring: RingReader, budget: number, listener: ChannelListener): number {
    const { words, view } = this.#memory;
    let count = 0;
    do {
      const word = words[ring.position];
      const tag = (word & 3) === 3 ? word & 255 : 0;
      if (tag < Tag.FirstFrame || word === Tag.Timestamp || word === Tag.Time) {
        count += this.#readRecords(ring, budget - count);
        const watermark = ring.newWatermark;
        ring.newWatermark = NaN;
        if (!Number.isNaN(watermark)) listener.onSignal(Signal.Watermark, watermark);
      } else if (tag === Frame.Signal) {
        const value = view.getFloat64(ring.position * 4 + 4, true);
        ring.position += 3;
        if (!listener.onSignal(word >>> 8, value)) break;
      } else if (tag === Frame.RecordWatermark) {
        ring.time.watermark = view.getFloat64(ring.position * 4 + 4, true);
        ring.position += 3;
      } else if (tag === Frame.End) {
        ring.position += 3;
        listener.onEnd();
      } else {
        count += this.#readBulk(tag, ring);
      }
    } while (
      ring.position < ring.end &&
      count < budget &&
      this.#attention[Attention.EndTurn] === 0
    );
    return count;
  }

  #readBulk(tag: Frame, ring: RingReader): number {
    if (tag === Frame.Wrap) {
      ring.wrap();
      return 0;
    }
    if (tag !== Frame.ShapeDefinition && tag !== Frame.PackedRecord) corrupt(`the frame ${tag}`);
    const bytes = ring.readPart();
    if (bytes === undefined) return 0;
    if (tag === Frame.ShapeDefinition) {
      this.#decoder.define(bytes.toString(), ring);
      return 0;
    }
    this.#push(unpack(bytes, this.#classes), ring.time);
    return 1;
  }
}
