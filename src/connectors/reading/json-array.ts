import { messageOf } from '../../core/errors.js';
import { markLength } from './decode-block.js';
import { type BlockParser, type BlockPlace, END, type Format, FormatError } from './format.js';

const enum Char {
  Quote = 0x22,
  Comma = 0x2c,
  OpenBracket = 0x5b,
  Backslash = 0x5c,
  CloseBracket = 0x5d,
  OpenBrace = 0x7b,
  CloseBrace = 0x7d,
}

const OTHER_FORMAT = 'For a value on each line, use readJsonLines.';

function skipSpace(text: string, from: number): number {
  const content = /[^ \t\r\n]/g;
  content.lastIndex = from;
  return content.exec(text)?.index ?? text.length;
}

/** The position after the array's opening bracket. */
function bodyStart(text: string): number {
  const at = skipSpace(text, 0);
  if (text[at] === '[') return at + 1;
  throw new FormatError(`the file does not start with "[". ${OTHER_FORMAT}`, text.slice(0, at));
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === Char.Backslash) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

/** The comma or bracket that ends the element at `from`, or -1 if the text ends first. */
function elementEnd(text: string, from: number): number {
  let depth = 0;
  for (let at = from; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === Char.Quote) at = closingQuote(text, at);
    else if (code === Char.OpenBrace || code === Char.OpenBracket) depth++;
    else if (code === Char.Comma && depth === 0) return at;
    else if ((code === Char.CloseBrace || code === Char.CloseBracket) && depth-- === 0) {
      const after = skipSpace(text, at + 1);
      if (code === Char.CloseBracket && after === text.length) return at;
      if (code === Char.CloseBrace)
        throw new FormatError('this "}" has no "{".', text.slice(0, at));
      throw new FormatError(`text follows the array's end. ${OTHER_FORMAT}`, text.slice(0, after));
    }
  }
  return -1;
}

/** Blocks end after a comma between elements, so that each can be parsed as an array of its own. */
class JsonArrayParser implements BlockParser {
  #text = '';
  /** Undefined if the block does not parse whole. Its elements are then parsed one by one. */
  #values: unknown[] | undefined;
  #taken = 0;
  // Elements are located only when one is at fault. These are the last one located.
  #located = 0;
  #start = 0;
  #end = 0;
  #closing = 0;

  lastBoundary(bytes: Buffer, first: boolean): number {
    const mark = first ? markLength(bytes) : 0;
    const text = bytes.toString('latin1', mark);
    if (first && (bytes.length < 3 || skipSpace(text, 0) === text.length)) return 0;
    let boundary = 0;
    let end = elementEnd(text, first ? bodyStart(text) : 0);
    for (; text[end] === ','; end = elementEnd(text, end + 1)) boundary = mark + end + 1;
    return boundary;
  }

  load(text: string, { first, last }: BlockPlace): void {
    const start = first ? bodyStart(text) : 0;
    this.#text = text;
    this.#taken = this.#located = 0;
    this.#end = start - 1;
    this.#closing = last ? closingBracket(text, start) : text.length - 1;
    try {
      const values: unknown[] = JSON.parse(`[${text.slice(start, this.#closing)}]`);
      // Only a whole array may be empty: elsewhere a comma lacks its element.
      this.#values = values.length > 0 || (first && last) ? values : undefined;
    } catch {
      this.#values = undefined;
    }
  }

  next(): unknown {
    const values = this.#values;
    if (values !== undefined) return this.#taken < values.length ? values[this.#taken++] : END;
    if (this.#end >= this.#closing) return END;
    this.#taken++;
    const element = this.#text.slice(...this.span());
    try {
      return JSON.parse(element);
    } catch (cause) {
      throw new SyntaxError(`the element that starts here is not JSON (${messageOf(cause)}).`);
    }
  }

  span(): [number, number] {
    for (; this.#located < this.#taken; this.#located++) {
      this.#start = skipSpace(this.#text, this.#end + 1);
      this.#end = elementEnd(this.#text, this.#start);
    }
    return [this.#start, this.#start + this.#text.slice(this.#start, this.#end).trimEnd().length];
  }
}

function closingBracket(text: string, from: number): number {
  for (let start = from; ;) {
    const end = elementEnd(text, start);
    if (text[end] === ']') return end;
    if (end < 0) {
      throw new FormatError(
        'the array is not closed. Is the file cut off, or a quote or bracket missing from here on?',
        text.slice(0, skipSpace(text, start)),
      );
    }
    start = end + 1;
  }
}

export const JSON_ARRAY: Format = {
  name: 'readJsonArray',
  options: [],
  tooLong: ['element', 'Is a closing quote or bracket missing?'],
  prepare: async () => () => new JsonArrayParser(),
};
