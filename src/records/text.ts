import { compile } from '../core/specialise.js';
import { Position, Tag, type WireMemory } from './wire.js';

/** Up to here a loop in JavaScript beats a call into Node. */
const SHORT_TEXT = 32;
const WIDE_CHARACTER = /[\u0100-\uffff]/;

/** Whether a string needs two bytes for each code unit. */
export function isWide(text: string): boolean {
  // Reading a character joins a string that was built from parts, which the pattern does far more slowly.
  return text.charCodeAt(0) > 255 || WIDE_CHARACTER.test(text);
}

/** V8's one shared copy of a string. Two of those are compared by address, also in a Map. */
export function intern(text: string): string {
  // A name that could be an index has no such copy.
  if (text.length <= 10 && text.charCodeAt(0) <= 0x39) return text;
  const names: Record<string, number> = Object.create(null);
  names[text] = 0;
  return Object.keys(names)[0];
}

/** Writes a string in full, and returns the position after it. */
export function writeText(memory: WireMemory, text: string, p: number, end: number): number {
  const length = text.length;
  const wideEnd = p + 1 + ((length + 1) >> 1);
  const narrowEnd = p + 1 + ((length + 3) >> 2);
  const { words, units, bytes } = memory;
  const start = p * 4 + 4;
  let wide: boolean;
  if (length <= SHORT_TEXT && wideEnd <= end) {
    let i = 0;
    for (let code; i < length && (code = text.charCodeAt(i)) < 256; i++) bytes[start + i] = code;
    wide = i < length;
    if (wide) for (i = 0; i < length; i++) units[p * 2 + 2 + i] = text.charCodeAt(i);
  } else {
    if (narrowEnd > end) return Position.Overflow;
    wide = isWide(text);
    if (wide && wideEnd > end) return Position.Overflow;
    bytes.write(text, start, wide ? 'utf16le' : 'latin1');
  }
  words[p] = (length << 8) | (wide ? Tag.Wide : Tag.Narrow);
  return wide ? wideEnd : narrowEnd;
}

type ShortReader = (codes: Uint8Array | Uint16Array, at: number, length: number) => string;

/** One `fromCharCode` call with a fixed number of arguments for each length. */
function shortReader(): ShortReader {
  const cases = Array.from({ length: SHORT_TEXT + 1 }, (_, length) => {
    const codes = Array.from({ length }, (_, i) => `codes[at + ${i}]`);
    return `case ${length}: return String.fromCharCode(${codes.join()});`;
  });
  return compile(`function (codes, at, length) { switch (length) { ${cases.join('')} } }`);
}

const readShortNarrow = shortReader();
const readShortWide = shortReader();

/** `p` is the position of the first character. */
export function readNarrow({ bytes }: WireMemory, p: number, length: number): string {
  if (length <= SHORT_TEXT) return readShortNarrow(bytes, p * 4, length);
  return bytes.toString('latin1', p * 4, p * 4 + length);
}

export function readWide({ bytes, units }: WireMemory, p: number, length: number): string {
  if (length <= SHORT_TEXT) return readShortWide(units, p * 2, length);
  return bytes.toString('utf16le', p * 4, p * 4 + length * 2);
}
