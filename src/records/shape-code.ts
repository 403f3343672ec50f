import { Attention, type OwnTime, type Push } from '../core/flow.js';
import { compile } from '../core/specialise.js';
import { type Dictionary, TextSite } from './dictionary.js';
import type { Repeats } from './repeats.js';
import { fieldList, type Shape, shapeBindings, shapeConstructor, shapeGuard } from './shapes.js';
import { corrupt, Position, Tag, type WireMemory } from './wire.js';

// Generates the code that writes and reads one shape. Every field carries its own tag, so any value
// may stand in any field; a field's hint only picks the case that is handled without a call.

export type Hint = 'number' | 'string' | 'object' | 'other';

/** The free part of a ring. */
export interface WriteTarget {
  /** Where the record being written starts. */
  readonly position: number;
  readonly end: number;
  /** By dictionary id: 1 if the ring's readers have that string. */
  readonly known: Uint8Array;
}

/** A reader's place in a ring, and what that ring's writer has defined. */
export interface ReadCursor {
  position: number;
  readonly end: number;
  readonly texts: (string | undefined)[];
  readonly shapes: ShapeReader[];
}

/** Writes at `p` and returns the position after, or `Position.Overflow`. */
export type Write<T = unknown> = (value: T, p: number, target: WriteTarget) => number;
/** Reads at `p` and leaves the position after in the cursor. */
export type Read = (p: number, cursor: ReadCursor) => unknown;

export interface ShapeReader {
  /** `p` is the position after the tag. */
  readonly read: Read;
  /**
   * Makes a loop that pushes the records at the cursor while they start with `tag`, at most
   * `budget`, and returns how many. With no call between the two, a record that is only read is
   * never allocated.
   */
  readonly loop: (push: Push, attention: Int32Array, timing: Timing) => ShapeLoop;
}

/** Which frames of event time a reader's loop takes in its stride. */
export const enum Timing {
  None,
  Timestamps,
  /** Watermarks too. Only the last of a run of records is passed on. */
  Watermarks,
}

export type ShapeLoop = (
  cursor: ReadCursor & { time: OwnTime; newWatermark: number },
  tag: number,
  budget: number,
) => number;

export interface ShapeWriter {
  /** For an object known to have the shape. */
  readonly write: Write<object>;
  /** For any object; others go to `writeOther`. */
  readonly checkAndWrite: Write<object>;
}

export interface WriterParts {
  readonly memory: WireMemory;
  readonly dictionary: Dictionary;
  readonly repeats: Repeats;
  /** Gives up on the record, which then goes to the library codec. */
  readonly rare: () => number;
  readonly writeValue: Write;
  readonly writeOther: Write<object>;
  readonly writeUnknownText: (text: string, id: number, p: number, target: WriteTarget) => number;
}

/** The most that a number, a constant or a known string takes. */
export const SCALAR_WORDS = 3;

function writeNumberCode(f: string): string {
  return `
    if (${f} << 1 >> 1 === ${f} && (${f} !== 0 || 1 / ${f} > 0)) words[p++] = ${f} << 1;
    else { words[p] = ${Tag.Float}; view.setFloat64(p * 4 + 4, ${f}, true); p += 3; }`;
}

/** Known strings run no code that the first ones did not, so V8 need not compile it again for them. */
function writeStringCode(f: string, site: string, find: string, afterCall = ''): string {
  return `
    const id = ${find}(${f}, ${site});
    words[p++] = id << 2 | 1;
    if (target.known[id] !== 1) { p = writeUnknownText(${f}, id, p - 1, target); ${afterCall} }`;
}

/** The caller sees to it that `SCALAR_WORDS` are free. */
export function compileNumberWriter({ words, view }: WireMemory): Write<number> {
  return compile(`function (f, p) { ${writeNumberCode('f')} return p; }`, { words, view });
}

export function compileStringWriter(parts: WriterParts): Write<string> {
  const bindings = { ...parts, ...parts.memory, site: new TextSite() };
  return compile(
    `function (f, p, target) { ${writeStringCode('f', 'site', 'dictionary.find')} return p; }`,
    bindings,
  );
}

export function compileShapeWriter(
  id: number,
  shape: Shape,
  hints: readonly Hint[],
  children: readonly (ShapeWriter | undefined)[],
  parts: WriterParts,
): ShapeWriter {
  const bindings: Record<string, unknown> = { ...parts, ...parts.memory, ...shapeBindings(shape) };
  const needRoom = (fieldsLeft: number): string =>
    `if (p + ${fieldsLeft * SCALAR_WORDS} > target.end) return ${Position.Overflow};`;

  const fields = (find: string) =>
    hints.map((hint, i) => {
      const f = `f${i}`;
      const afterCall = needRoom(hints.length - i - 1);
      let usual = '';
      if (hint === 'number') {
        usual = `if (typeof ${f} === 'number') { ${writeNumberCode(f)} } else`;
      } else if (hint === 'string') {
        bindings[`site${i}`] ??= new TextSite();
        usual = `if (typeof ${f} === 'string') { ${writeStringCode(f, `site${i}`, find, afterCall)} } else`;
      } else if (children[i]) {
        bindings[`child${i}`] = children[i].checkAndWrite;
        usual = `if (typeof ${f} === 'object' && ${f} !== null) { p = child${i}(${f}, p, target); ${afterCall} } else`;
      }
      return `const ${f} = v[k${i}]; ${usual} { p = writeValue(${f}, p, target); ${afterCall} }`;
    });
  const body = (find: string): string => `
    ${needRoom(hints.length + 1)}
    words[p++] = ${(id << 8) | Tag.Shape};
    ${fields(find).join('\n')}
    return p;`;
  let guard = shapeGuard(shape, 'return writeOther(v, p, target)');
  // A shape that holds only numbers and strings cannot lead to a shared part, and pays nothing.
  if (hints.some((hint) => hint === 'object' || hint === 'other')) {
    guard += `
      if (p === target.position) repeats.startWalk();
      else if (repeats.isRepeat(v, 0)) return rare();`;
  }
  // `write` serves streams of many shapes, where a copy of the look-up for each takes too long to compile.
  return compile(
    `{
      write(v, p, target) { ${body('dictionary.findApart')} },
      checkAndWrite(v, p, target) { ${guard} ${body('dictionary.find')} }
    }`,
    bindings,
  );
}

export function compileShapeReader(
  shape: Shape,
  hints: readonly Hint[],
  memory: WireMemory,
  readValue: Read,
): ShapeReader {
  const fields = hints.map((hint, i) => {
    const usual = {
      number: `
        if ((word & 1) === 0) { f${i} = word >> 1; p++; }
        else if (word === ${Tag.Float}) { f${i} = view.getFloat64(p * 4 + 4, true); p += 3; } else`,
      string: `
        if ((word & 3) === 1) { f${i} = cursor.texts[word >> 2] ?? corrupt('an unknown string'); p++; } else`,
      object: `
        if ((word & 255) === ${Tag.Shape} && word >>> 8 < cursor.shapes.length) {
          f${i} = cursor.shapes[word >>> 8].read(p + 1, cursor); p = cursor.position;
        } else`,
      other: '',
    }[hint];
    return `let f${i}; word = words[p]; ${usual} { f${i} = readValue(p, cursor); p = cursor.position; }`;
  });
  const readFields = `let word; ${fields.join('\n')}`;
  const record = `new Made(${fieldList(shape)})`;
  const bindings = { ...memory, readValue, corrupt, Made: shapeConstructor(shape) };
  const readTimestamp = `
    if (p < end && words[p] === ${Tag.Timestamp}) { time.timestamp = view.getFloat64(p * 4 + 4, true); p += 3; }`;
  const readTime = {
    [Timing.None]: '',
    [Timing.Timestamps]: readTimestamp,
    [Timing.Watermarks]: `${readTimestamp} else if (p < end && words[p] === ${Tag.Time}) {
      time.timestamp = view.getFloat64(p * 4 + 4, true);
      time.watermark = cursor.newWatermark = view.getFloat64(p * 4 + 12, true);
      p += 5;
    }`,
  };
  const loop = (timing: Timing): string => `function (cursor, tag, budget) {
    const { end, time } = cursor;
    let p = cursor.position, count = 0;
    do {
      p++;
      ${readFields}
      push(${record}, time);
      ${readTime[timing]}
    } while (++count < budget && p < end && words[p] === tag && attention[${Attention.EndTurn}] === 0);
    cursor.position = p;
    return count;
  }`;
  return {
    read: compile(
      `function (p, cursor) { ${readFields} cursor.position = p; return ${record}; }`,
      bindings,
    ),
    loop: (push, attention, timing) => compile(loop(timing), { ...bindings, push, attention }),
  };
}
