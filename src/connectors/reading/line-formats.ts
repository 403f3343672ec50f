import { type BlockParser, END, type Format, type RawBlock } from './format.js';
import {
  holdsSeveral,
  keepsBigIntegers,
  mayBeRounded,
  mayHoldBigInteger,
  ONE_A_LINE,
  parseExactly,
  type ReadJsonOptions,
} from './json-values.js';
import { lastLineEnd, LineWalker } from './line-breaks.js';

class LineParser implements BlockParser {
  protected lines = new LineWalker('');

  lastBoundary(bytes: Buffer): number {
    // The hole that log rotation leaves is as long as the old log, and is no part of a line.
    return lastLineEnd(bytes) || (bytes.equals(Buffer.alloc(bytes.length)) ? bytes.length : 0);
  }

  load(text: string, _block: RawBlock): void {
    this.lines = new LineWalker(text);
  }

  next(): unknown {
    return this.lines.advance() ? this.lines.line : END;
  }

  span(): [number, number] {
    return [this.lines.start, this.lines.end];
  }
}

class JsonLineParser extends LineParser {
  #looksCloser = false;

  constructor(readonly isExact: boolean) {
    super();
  }

  override load(text: string, block: RawBlock): void {
    super.load(text, block);
    this.#looksCloser = this.isExact && mayHoldBigInteger(block.bytes);
  }

  override next(): unknown {
    const { lines } = this;
    while (lines.advance()) {
      const { line } = lines;
      if (line.charCodeAt(0) > 0x20 || line.trim() !== '') return this.#parse(line);
    }
    return END;
  }

  #parse(line: string): unknown {
    let value: unknown;
    try {
      value = JSON.parse(line);
    } catch (cause) {
      return this.#recover(line, cause as Error);
    }
    return this.#looksCloser && mayBeRounded(value) ? parseExactly(line) : value;
  }

  #recover(line: string, cause: Error): unknown {
    // Files that are joined keep their byte order marks.
    if (line[0] === '\ufeff') return this.#parse(line.trimStart());
    // A crash leaves zeros in place of a record's end, and the next record follows them.
    const hole = /\0+/.exec(line);
    if (hole !== null && (line[hole.index + hole[0].length] ?? '{') === '{') {
      const { lines } = this;
      lines.end += hole.index - line.length;
      lines.position = lines.end + hole[0].length;
      return this.#parse(line.slice(0, hole.index));
    }
    if (holdsSeveral(line, cause)) {
      throw new SyntaxError(
        `this line holds JSON values with nothing between them. ${ONE_A_LINE}.`,
      );
    }
    let hint = '';
    if (/^\s*\[|,\s*$/.test(line)) hint = ' If the file is one array, use readJsonArray.';
    else if (line.trim() === '{')
      hint = ` Do its values span lines? ${ONE_A_LINE}. For an array in an object, use readJsonArray with the option at.`;
    throw new SyntaxError(`this line is not JSON (${cause.message}).${hint}`);
  }
}

export const LINES: Format = {
  name: 'readLines',
  options: [],
  tooLong: ['line', 'Is the file text, with a record on each line?'],
  parsers: () => () => new LineParser(),
};

export const JSON_LINES: Format<ReadJsonOptions> = {
  name: 'readJsonLines',
  options: ['bigIntegers'],
  tooLong: ['line', `Are there many values with nothing between them? ${ONE_A_LINE}.`],
  parsers(options) {
    const isExact = keepsBigIntegers(options);
    return () => new JsonLineParser(isExact);
  },
};
