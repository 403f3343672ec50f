import { messageOf } from '../../core/errors.js';
import { type BlockParser, END, type Format } from './format.js';
import { lastLineEnd, LineWalker } from './line-breaks.js';

class LineParser implements BlockParser {
  readonly lastBoundary = lastLineEnd;
  protected lines = new LineWalker('');

  load(text: string): void {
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
  override next(): unknown {
    const { lines } = this;
    while (lines.advance()) {
      const { line } = lines;
      if (line.charCodeAt(0) > 0x20 || line.trim() !== '') return parseLine(line);
    }
    return END;
  }
}

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch (cause) {
    const hint = /^\s*\[|,\s*$/.test(line) ? ' If the file is one array, use readJsonArray.' : '';
    throw new SyntaxError(`this line is not JSON (${messageOf(cause)}).${hint}`);
  }
}

function lineFormat(name: string, Parser: new () => BlockParser): Format {
  return {
    name,
    options: [],
    tooLong: ['line', 'Is the file text, with a record on each line?'],
    prepare: async () => () => new Parser(),
  };
}

export const LINES = lineFormat('readLines', LineParser);
export const JSON_LINES = lineFormat('readJsonLines', JsonLineParser);
