import { isUtf8 } from 'node:buffer';
import { LineWalker } from './line-breaks.js';

/** Stands for bytes that are not text. Valid UTF-8 never decodes to a lone surrogate. */
const DAMAGE = '\udfff';
const ANY_DAMAGE = /\p{Surrogate}/gu;

export const NOT_IN_ENCODING =
  'this line is not valid UTF-8, or the encoding stated. Give the encoding that the file was ' +
  "saved in, as in { encoding: 'windows-1252' }. For a few stray bytes, give { invalidBytes: 'replace' }.";

export interface BlockText {
  readonly text: string;
  /** Whether `isDamaged` holds for any part of the text. */
  readonly damaged: boolean;
}

/** The length of the byte order mark at the start of a file. */
export function markLength(bytes: Buffer): number {
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
}

/** The text of a block, less the byte order mark of a file's first. */
export function decodeBlock(block: Buffer, first: boolean, replaces: boolean): BlockText {
  // The mark is left out before decoding, or it would make an ASCII block a two-byte string.
  const bytes = first ? block.subarray(markLength(block)) : block;
  const damaged = !replaces && !isUtf8(bytes);
  const text = damaged ? markDamage(bytes) : bytes.toString();
  // Log rotation leaves zeros before the next line that is written.
  return { text: bytes.includes(0) ? text.replace(/(?<![^\r\n])\0+/g, '') : text, damaged };
}

function markDamage(bytes: Buffer): string {
  let text = '';
  for (const lines = new LineWalker(bytes.toString('latin1')); lines.advance();) {
    const line = bytes.subarray(lines.start, lines.position);
    text += isUtf8(line) ? line.toString() : line.toString().replaceAll('\ufffd', DAMAGE);
  }
  return text;
}

export function isDamaged(text: string): boolean {
  return text.search(ANY_DAMAGE) >= 0;
}

/** The text with U+FFFD where it is damaged. */
export function presentable(text: string): string {
  return text.replace(ANY_DAMAGE, '\ufffd');
}
