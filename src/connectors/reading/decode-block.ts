import { isUtf8 } from 'node:buffer';
import { FormatError } from './format.js';
import { LineWalker } from './line-breaks.js';

/** Stands for bytes that are not text. Valid UTF-8 never decodes to a lone surrogate. */
const DAMAGE = '\udfff';
const ANY_DAMAGE = /\p{Surrogate}/gu;

export const NOT_IN_ENCODING =
  'this line is not valid UTF-8, or the encoding stated. Give the encoding that the file was ' +
  "saved in, as in { encoding: 'windows-1252' }.";

/** How files that are not UTF-8 text at all begin. Skipping their bad lines would leave nonsense. */
const SIGNATURES: readonly (readonly [RegExp, string])[] = [
  [/^(fffe|(?!00)..00(?!00)..00)/, "is UTF-16. Give { encoding: 'utf-16le' }."],
  [/^(feff|00(?!00)..00(?!00)..)/, "is UTF-16. Give { encoding: 'utf-16be' }."],
  [/^1f8b/, 'is gzipped. End its name in .gz, or give { gzip: true }.'],
  [/^504b0304/, 'is a zip archive or a workbook, not text. Unpack it, or save it as text.'],
];

export interface BlockText {
  readonly text: string;
  /** Whether `isDamaged` holds for any part of the text. */
  readonly damaged: boolean;
}

/** The length of the byte order mark at the start of a file. */
export function markLength(bytes: Buffer): number {
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
}

export function refuseOtherContent(fileStart: Buffer): void {
  const start = fileStart.toString('hex', 0, 4);
  const found = SIGNATURES.find(([signature]) => signature.test(start));
  if (found !== undefined) throw new FormatError(`the file ${found[1]}`);
}

/** The text of a block, less the byte order mark of a file's first. */
export function decodeBlock(block: Buffer, first: boolean): BlockText {
  // The mark is left out before decoding, or it would make an ASCII block a two-byte string.
  const bytes = first ? block.subarray(markLength(block)) : block;
  if (isUtf8(bytes)) return { text: bytes.toString(), damaged: false };
  let text = '';
  for (const lines = new LineWalker(bytes.toString('latin1')); lines.advance();) {
    const line = bytes.subarray(lines.start, lines.position);
    text += isUtf8(line) ? line.toString() : line.toString().replaceAll('\ufffd', DAMAGE);
  }
  return { text, damaged: true };
}

export function isDamaged(text: string): boolean {
  return text.search(ANY_DAMAGE) >= 0;
}

/** The text with U+FFFD where it is damaged. */
export function presentable(text: string): string {
  return text.replace(ANY_DAMAGE, '\ufffd');
}
