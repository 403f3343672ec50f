import { indexOrEnd, LineWalker } from './line-breaks.js';

/** How the cells of a CSV file are written. */
export interface Dialect {
  /** While it is being looked for, all that it may be. */
  readonly delimiter: string;
  /** If false, quotes are only text. */
  readonly quote?: boolean;
  /** What stands before a quote inside a quoted cell. By default, another quote. */
  readonly escape?: string;
  /** White space around a cell is no part of it. */
  readonly padded?: boolean;
}

/**
 * Walks through the rows of CSV text without parsing them: it finds where blocks may be cut, and
 * where a bad row is. As for the parser, a quote opens a cell only as its first character.
 */
export class RowWalker {
  /** The current row, without its line break. */
  start = 0;
  end = 0;
  /** Given where each quoted cell starts, padding and all, and where its two quotes are. */
  onQuoted: ((start: number, opening: number, closing: number) => void) | undefined;
  readonly #lines: LineWalker;
  readonly #dialect: Dialect;
  #quote: number;

  constructor(text: string, position: number, dialect: Dialect) {
    this.#lines = new LineWalker(text, position);
    this.#dialect = dialect;
    this.#quote = dialect.quote === false ? Infinity : -1;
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
      const cellStart = this.#cellOpenedBy(quote);
      if (cellStart >= 0) {
        const opening = quote;
        quote = this.#closingQuote(opening);
        if (quote === text.length) [lines.end, lines.position] = [quote, quote + 1];
        else this.onQuoted?.(cellStart, opening, quote);
        while (lines.end < quote) lines.advance();
      }
      quote = indexOrEnd(text, '"', quote + 1);
    }
    this.#quote = quote;
    this.end = lines.end;
    return true;
  }

  /** Where the cell starts, or -1 if the quote is only text. */
  #cellOpenedBy(quote: number): number {
    const { delimiter, padded } = this.#dialect;
    for (let at = quote; ; at--) {
      const before = this.#lines.text[at - 1];
      if (at === this.start || delimiter.includes(before)) return at;
      if (!padded || (before !== ' ' && before !== '\t')) return -1;
    }
  }

  #closingQuote(opening: number): number {
    const { text } = this.#lines;
    const { escape } = this.#dialect;
    for (let at = opening; (at = indexOrEnd(text, '"', at + 1)) < text.length;) {
      if (escape === undefined) {
        if (text[at + 1] !== '"') return at;
        at++;
      } else {
        let before = at - 1;
        while (text[before] === escape) before--;
        if ((at - before) % 2 === 1) return at;
      }
    }
    return text.length;
  }
}

/** Stands for the text of a quoted cell. No decoded text holds this lone surrogate. */
export const LIFTED = '\udffe';

/** The text with a stand-in between the quotes of each cell, and what stood there. */
export function liftQuoted(
  text: string,
  dialect: Dialect,
  keepsPadding = false,
): { rest: string; quoted: string[] } {
  const quoted: string[] = [];
  let rest = '';
  let position = 0;
  const rows = new RowWalker(text, 0, dialect);
  rows.onQuoted = (start, opening, closing) => {
    rest += `${text.slice(position, keepsPadding ? opening : start)}"${LIFTED}"`;
    quoted.push(text.slice(opening + 1, closing));
    position = closing + 1;
  };
  while (rows.advance());
  return { rest: rest + text.slice(position), quoted };
}
