import { constants } from 'node:buffer';
import { types } from 'node:util';

// Spells a value as text that is the same for equal values, whatever the order of their fields.
// Checkpoints hold digests of this text, so a change to it is a change to their format.

/** Long text stays in pieces, so that a part that is shared takes its memory once. */
type Text = string | { readonly length: number; readonly pieces: readonly Text[] };

const LONGEST_PIECE = 1 << 14;
/** Within a cycle, a part must be spelt afresh for each path to it. */
const MOST_VALUES_SPELT_AGAIN = 1 << 21;
const TOO_LONG = Symbol('too long');

/** The text, in pieces. A shared part is spelt out wherever it stands, unless that is too long. */
export function* canonical(value: unknown): Generator<string> {
  let text: Text;
  try {
    text = spell(value, false);
  } catch (error) {
    if (error !== TOO_LONG) throw error;
    text = spell(value, true);
  }
  let gathered = '';
  for (const stack = [text]; stack.length > 0;) {
    const next = stack.pop()!;
    if (typeof next === 'string') gathered += next;
    else for (let i = next.pieces.length - 1; i >= 0; i--) stack.push(next.pieces[i]);
    if (gathered.length < LONGEST_PIECE && stack.length > 0) continue;
    yield gathered;
    gathered = '';
  }
}

/** With `refersBack`, an object that is met again is spelt as its number. */
function spell(root: unknown, refersBack: boolean): Text {
  /** For each object met, what to spell it as from now on, if that is the same on every path. */
  const known = new Map<object, Text | undefined>();
  const outer = new Set<object>();
  let cycles = 0;
  let speltAgain = 0;

  function spellPart(value: unknown): Text {
    if (typeof value !== 'object' || value === null) {
      return `${typeof value} ${JSON.stringify(String(value))}`;
    }
    const knownText = known.get(value);
    if (knownText !== undefined) return knownText;
    if (outer.has(value)) {
      cycles++;
      return 'cycle';
    }
    const isAgain = known.has(value);
    const cyclesBefore = cycles;
    known.set(value, refersBack ? `object ${known.size}` : undefined);
    const text = spellLeaf(value) ?? spellContainer(value, isAgain);
    if (refersBack) return text;
    if (text.length > constants.MAX_STRING_LENGTH) throw TOO_LONG;
    if (cycles === cyclesBefore) known.set(value, text);
    return text;
  }

  function spellContainer(value: object, isAgain: boolean): Text {
    outer.add(value);
    const isList = Symbol.iterator in value;
    const items = isList
      ? Array.from(value as Iterable<unknown>, spellPart)
      : Object.entries(value)
          .map(([name, field]) => [JSON.stringify(name), field] as const)
          .sort(([a], [b]) => (a < b ? -1 : 1))
          .map(([name, field]) => join(name, [spellPart(field)], ''));
    outer.delete(value);
    if (isAgain && (speltAgain += items.length) > MOST_VALUES_SPELT_AGAIN) throw TOO_LONG;
    return isList ? join('[', items, ']') : join('{', items, '}');
  }

  return spellPart(root);
}

function spellLeaf(value: object): string | undefined {
  const view = types.isAnyArrayBuffer(value) ? new Uint8Array(value) : value;
  if (ArrayBuffer.isView(view)) {
    // Shared memory is not a value.
    if (types.isSharedArrayBuffer(view.buffer)) return 'shared';
    return Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString('base64');
  }
  if (types.isDate(value)) return `date ${value.getTime()}`;
  return types.isRegExp(value) ? String(value) : undefined;
}

/** With commas between the items. */
function join(open: string, items: Text[], close: string): Text {
  const commas = Math.max(items.length - 1, 0);
  const length = items.reduce(
    (sum, item) => sum + item.length,
    open.length + commas + close.length,
  );
  if (length <= LONGEST_PIECE) return `${open}${items}${close}`;
  const pieces: Text[] = [open];
  for (const item of items) pieces.push(item, ',');
  pieces[pieces.length - 1] = close;
  return { length, pieces };
}
