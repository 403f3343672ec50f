import { isUtf8 } from 'node:buffer';
import type { Block } from './block-reader.js';
import { lineEnds } from './line-breaks.js';

const BOM = 0xfeff;

/** The text of a block, less the byte order mark of a file's first. */
export function decodeBlock(block: Block): string {
  const { bytes } = block;
  if (!isUtf8(bytes)) {
    const problem = 'this line is not valid UTF-8. Save the file as UTF-8 text.';
    throw block.fault(problem, countValidLines(bytes));
  }
  // The mark is left out before decoding, or it would make an ASCII block a two-byte string.
  const marked = block.index === 0 && bytes.toString('utf8', 0, 3).charCodeAt(0) === BOM;
  return bytes.toString('utf8', marked ? 3 : 0);
}

function countValidLines(bytes: Buffer): number {
  let count = 0;
  let start = 0;
  for (const end of lineEnds(bytes)) {
    if (!isUtf8(bytes.subarray(start, end))) break;
    start = end;
    count++;
  }
  return count;
}
