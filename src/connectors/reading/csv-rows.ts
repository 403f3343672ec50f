import { indexOrEnd, LineWalker } from './line-breaks.js';

/**
 * Walks through the rows of CSV text without parsing them: it finds where blocks may be cut, and
 * where a bad row is. As for the parser, a quote opens a cell only as its first character.
 */
export class RowWalker {
  /** The current row, without its line break. */
  start = 0;
  end = 0;
  readonly #lines: LineWalker;
  readonly #delimiters: string;
  #quote = -1;

  /** Any character of `delimiters` ends a cell. */
  constructor(text: string, position: number, delimiters: string) {
    this.#lines = new LineWalker(text, position);
    this.#delimiters = delimiters;
  }

  /** Where the next row starts. */
  get position(): number {
    return this.#lines.position;
  }

  get row(): string {
    return this.#lines.text.slice(this.start, this.end);
  }

  /** Whether more text could not make the current row longer. A final CR may be half a CRLF. */
  get isWhole(): boolean {
    const { text, position } = this.#lines;
    return position < text.length || (position === text.length && text.endsWith('\n'));
  }

  advance(): boolean {
    const lines = this.#lines;
    const { text } = lines;
    if (!lines.advance()) return false;
    const start = (this.start = lines.start);
    let quote = this.#quote < start ? indexOrEnd(text, '"', start) : this.#quote;
    while (quote < lines.end) {
      if (quote === start || this.#delimiters.includes(text[quote - 1])) {
        quote = indexOrEnd(text, '"', quote + 1);
        while (text[quote + 1] === '"') quote = indexOrEnd(text, '"', quote + 2);
        if (quote === text.length) [lines.end, lines.position] = [quote, quote + 1];
        while (lines.end < quote) lines.advance();
      }
      quote = indexOrEnd(text, '"', quote + 1);
    }
    this.#quote = quote;
    this.end = lines.end;
    return true;
  }
}
