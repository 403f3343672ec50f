import { show } from '../../core/errors.js';
import { compile } from '../../core/specialise.js';
import { shapeConstructor } from '../../records/shapes.js';
import { SharedHeaders } from '../shared-headers.js';
import { SKIP_TITLE } from './csv-dialect.js';
import { checkCsvOptions, CSV_OPTIONS, type CsvOptions } from './csv-options.js';
import { CsvParser, type RowMaker } from './csv-parser.js';
import { checkSchema, converter, type CsvSchema } from './csv-schema.js';
import { type Format, FormatError, type ParseOption, type ReadOptions } from './format.js';

/** Wider objects are dictionaries to V8, however they are made. */
const MAX_COMPILED_COLUMNS = 1000;

export type CsvRow = Record<string, string>;

export interface ReadCsvOptions<T = CsvRow, Row = CsvRow>
  extends ReadOptions, ParseOption<Row, T>, CsvOptions {}

type Options = ReadCsvOptions<unknown, never> & { readonly schema?: CsvSchema };

export const CSV: Format<Options> = {
  name: 'readCsv',
  options: ['schema', ...CSV_OPTIONS],
  tooLong: ['row', 'Is a closing quote missing?'],
  parsers(options) {
    const { schema } = options;
    if (schema !== undefined) checkSchema(schema);
    checkCsvOptions(options);
    // Files with one header share a maker, so that all their rows have one hidden class.
    let last: { key: string; make: RowMaker } | undefined;
    return (headers) =>
      new CsvParser(options, (names, before) => {
        const key = JSON.stringify(names);
        if (last?.key === key) return last.make;
        new SharedHeaders(headers).add(names);
        const make = schema
          ? typedMaker(names, schema, before)
          : rowMaker(names, (i) => `cells[${i}]`);
        last = { key, make };
        return make;
      });
  },
};

/** `code` gives the expression for a field. Names never appear in it. */
function rowMaker(
  names: readonly string[],
  code: (field: number) => string,
  bindings = {},
): RowMaker {
  const values = names.map((_, i) => code(i)).join();
  if (names.length > MAX_COMPILED_COLUMNS) {
    const toRow = (fields: unknown[]): object =>
      Object.fromEntries(names.map((name, i) => [name, fields[i]]));
    return compile(`(cells) => toRow([${values}])`, { ...bindings, toRow });
  }
  const Row = shapeConstructor({ prototype: Object.prototype, names });
  return compile(`(cells) => new Row(${values})`, { ...bindings, Row });
}

function typedMaker(header: readonly string[], schema: CsvSchema, before: string): RowMaker {
  const names = Object.keys(schema);
  const missing = names.find((name) => !header.includes(name));
  if (missing !== undefined) {
    throw new FormatError(
      `the schema has the column ${show(missing)}, but the file's columns are ${show(header)}. Correct the schema. ${SKIP_TITLE}`,
      before,
    );
  }
  const convert = names.map((name) => converter(name, schema[name]));
  return rowMaker(names, (i) => `convert[${i}](cells[${header.indexOf(names[i])}])`, { convert });
}
