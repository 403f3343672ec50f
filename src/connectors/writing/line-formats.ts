import { checkFlag, checkOptions } from '../../core/checks.js';
import { show } from '../../core/errors.js';
import type { Format, Formatter, WriteOptions } from './format.js';
import { exactJson, nearestJson } from './json.js';

export interface WriteJsonLinesOptions extends WriteOptions {
  /** Writes a value that JSON lacks, such as a Map, a Set or NaN, in its nearest JSON form. */
  readonly convert?: boolean;
}

function linePerRecord(toLine: (record: unknown) => string): Formatter {
  let text = '';
  return {
    add: (record) => (text += `${toLine(record)}\n`).length,
    take() {
      const lines = text;
      text = '';
      return lines;
    },
    header: () => '',
  };
}

function textLine(record: unknown): string {
  if (typeof record === 'string') return record;
  if (typeof record === 'number' || typeof record === 'bigint' || typeof record === 'boolean') {
    return String(record);
  }
  throw new TypeError(
    `writeLines takes strings, numbers and booleans, but got ${show(record)}. ` +
      'Make a string of it with map(), or use writeJsonLines or writeCsv.',
  );
}

export function linesFormat(options: WriteOptions): Format {
  const method = 'writeLines';
  checkOptions(method, options, ['gzip']);
  return { method, name: 'Lines', extension: '.txt', open: () => linePerRecord(textLine) };
}

const exactLine = (record: unknown): string =>
  exactJson(
    record,
    'Change it with map(), or give writeJsonLines { convert: true } to write its nearest JSON form.',
  );

export function jsonLinesFormat(options: WriteJsonLinesOptions): Format {
  const method = 'writeJsonLines';
  checkOptions(method, options, ['gzip', 'convert']);
  const toLine = checkFlag(`${method}'s convert`, options.convert) ? nearestJson : exactLine;
  return { method, name: 'JSON Lines', extension: '.jsonl', open: () => linePerRecord(toLine) };
}
