import { checkText } from '../../core/checks.js';
import { markLength } from './decode-block.js';
import { type BlockParser, type RawBlock, END, type Format, FormatError } from './format.js';
import { arrayStart, checkEnding, itemEnd, skipSpace } from './json-text.js';
import {
  holdsSeveral,
  keepsBigIntegers,
  mayBeRounded,
  mayHoldBigInteger,
  parseExactly,
  type ReadJsonOptions,
} from './json-values.js';

export interface ReadJsonArrayOptions<T = unknown> extends ReadJsonOptions<T> {
  /** Where the array lies in an object: `'data.items'`, or `['data', 'items']`. */
  readonly at?: string | readonly string[];
}

/** Blocks end after a comma between elements, so that each can be parsed as an array of its own. */
class JsonArrayParser implements BlockParser {
  readonly #path: readonly string[];
  readonly #isExact: boolean;
  #looksCloser = false;
  #text = '';
  /** Undefined if the block does not parse whole. Its elements are then parsed one by one. */
  #values: unknown[] | undefined;
  #taken = 0;
  // Elements are located only when one needs a closer look. These are the last one located.
  #located = 0;
  #start = 0;
  #end = 0;
  #closing = 0;

  constructor(path: readonly string[], isExact: boolean) {
    this.#path = path;
    this.#isExact = isExact;
  }

  lastBoundary(bytes: Buffer, first: boolean): number {
    const mark = first ? markLength(bytes) : 0;
    const text = bytes.toString('latin1', mark);
    const start = first ? arrayStart(text, this.#path, 'latin1') : 0;
    if (start < 0) return 0;
    let boundary = 0;
    let end = itemEnd(text, start);
    for (; text[end] === ','; end = itemEnd(text, end + 1)) boundary = mark + end + 1;
    if (end >= 0) checkEnding(text, end, this.#path.length);
    return boundary;
  }

  load(text: string, { first, last, bytes }: RawBlock): void {
    const start = first ? arrayStart(text, this.#path, 'utf8') : 0;
    if (start < 0)
      throw new FormatError('the file ends before its array starts. Is it empty, or cut off?');
    this.#looksCloser = this.#isExact && mayHoldBigInteger(bytes);
    this.#text = text;
    this.#taken = this.#located = 0;
    this.#end = start - 1;
    this.#closing = last ? this.#closingBracket(start) : text.length - 1;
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
    if (values ? this.#taken >= values.length : this.#end >= this.#closing) return END;
    this.#taken++;
    const value = values ? values[this.#taken - 1] : parseElement(this.#element());
    return this.#looksCloser && mayBeRounded(value) ? parseExactly(this.#element()) : value;
  }

  span(): [number, number] {
    for (; this.#located < this.#taken; this.#located++) {
      this.#start = skipSpace(this.#text, this.#end + 1);
      this.#end = itemEnd(this.#text, this.#start);
    }
    return [this.#start, this.#start + this.#text.slice(this.#start, this.#end).trimEnd().length];
  }

  #element(): string {
    return this.#text.slice(...this.span());
  }

  #closingBracket(start: number): number {
    const text = this.#text;
    let end;
    while (text[(end = itemEnd(text, start))] === ',') start = end + 1;
    if (end >= 0 && checkEnding(text, end, this.#path.length)) return end;
    throw new FormatError(
      `the ${end < 0 ? 'array' : 'object'} is not closed. Is the file cut off, or a quote or bracket missing from here on?`,
      text.slice(0, skipSpace(text, start)),
    );
  }
}

function parseElement(element: string): unknown {
  if (element === '') throw new SyntaxError('the array has a comma too many here.');
  try {
    return JSON.parse(element);
  } catch (cause) {
    const problem = holdsSeveral(element, cause as Error)
      ? 'holds JSON values with nothing between them. Put a comma there'
      : `is not JSON (${(cause as Error).message})`;
    throw new SyntaxError(`the element that starts here ${problem}.`);
  }
}

export const JSON_ARRAY: Format<ReadJsonArrayOptions> = {
  name: 'readJsonArray',
  options: ['at', 'bigIntegers'],
  tooLong: ['element, or the text around the array,', 'Is a closing quote or bracket missing?'],
  parsers(options) {
    const { at = [] } = options;
    const names: readonly unknown[] = Array.isArray(at)
      ? at
      : checkText('The option at', at).split('.');
    const path = names.map((name) => checkText('A name in the option at', name));
    const isExact = keepsBigIntegers(options);
    return () => new JsonArrayParser(path, isExact);
  },
};
