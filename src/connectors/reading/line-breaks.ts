/** A line ends at LF, CRLF or a lone CR, as in `node:readline` and Flink. */
const LF = 0x0a;
const CR = 0x0d;

/** The position after the last line break that is sure to be whole, or 0. */
export function lastLineEnd(bytes: Buffer): number {
  // A CR in the last byte may be the first half of a CRLF.
  return bytes.lastIndexOf(LF) + 1 || bytes.subarray(0, -1).lastIndexOf(CR) + 1;
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  for (let at = text.indexOf('\r'); at >= 0; at = text.indexOf('\r', at + 1)) {
    if (text.charCodeAt(at + 1) !== LF) count++;
  }
  return count;
}

/** Walks forward through the lines of a text. */
export class LineWalker {
  /** The current line, without its break. */
  start = 0;
  end = 0;
  /** Where the next line starts. Past the text's length if the current line has no break. */
  position: number;
  readonly text: string;
  // The next LF and CR, or the text's length. Keeping both means that no stretch is searched twice.
  #lf = -1;
  #cr = -1;

  constructor(text: string, position = 0) {
    this.text = text;
    this.position = position;
  }

  /** Moves to the line at `position`. Returns false if there is none. */
  advance(): boolean {
    const { text, position } = this;
    if (position >= text.length) return false;
    let lf = this.#lf;
    let cr = this.#cr;
    if (lf < position) this.#lf = lf = indexOrEnd(text, '\n', position);
    if (cr < position) this.#cr = cr = indexOrEnd(text, '\r', position);
    this.start = position;
    this.end = cr < lf ? cr : lf;
    this.position = (lf === cr + 1 && lf < text.length ? lf : this.end) + 1;
    return true;
  }

  get line(): string {
    return this.text.slice(this.start, this.end);
  }
}

export function indexOrEnd(text: string, character: string, from: number): number {
  const index = text.indexOf(character, from);
  return index < 0 ? text.length : index;
}
