import { functionSource } from '../connectors/function-source.js';
import { type BoundedOption, collectionSource } from '../connectors/iterables.js';
import type { AnyIterable } from '../connectors/iteration.js';
import { CSV, type CsvRow, type ReadCsvOptions } from '../connectors/reading/csv-format.js';
import type { CsvRowOf, CsvSchema } from '../connectors/reading/csv-schema.js';
import type { ParseOption, ReadOptions } from '../connectors/reading/format.js';
import { JSON_ARRAY, type ReadJsonArrayOptions } from '../connectors/reading/json-array.js';
import type { ReadJsonOptions } from '../connectors/reading/json-values.js';
import { JSON_LINES, LINES } from '../connectors/reading/line-formats.js';
import { fileListSource, fileSource, type Paths } from '../connectors/reading/read-files.js';
import { generatorSource, sequenceSource } from '../connectors/sequences.js';
import { checkInteger } from '../core/checks.js';
import type { Graph } from '../graph/graph.js';
import { addInput } from '../graph/inputs.js';
import type { Context } from '../operators/context.js';
import type { SourceDefinition } from '../operators/operator.js';
import { MAX_KEY_GROUPS } from '../partitioning/key-groups.js';
import type { Class } from '../records/classes.js';
import { DataStream } from './data-stream.js';

/** The first argument of a build function: a job's settings and sources. */
export class Environment {
  readonly #graph: Graph;

  /** @internal */
  constructor(graph: Graph) {
    this.#graph = graph;
  }

  /** For operators that do not set their own. Beats the run's `parallelism` option. */
  setParallelism(parallelism: number): this {
    this.#graph.parallelism = checkInteger('The parallelism', parallelism, 1);
    return this;
  }

  /** The number of key groups, and so the most subtasks that an operator can have. */
  setMaxParallelism(maxParallelism: number): this {
    this.#graph.maxParallelism = checkInteger('maxParallelism', maxParallelism, 1, MAX_KEY_GROUPS);
    return this;
  }

  /** Gives every operator threads of its own. */
  disableOperatorChaining(): this {
    this.#graph.chaining = false;
    return this;
  }

  /** Lets instances of a class cross threads. They get its prototype and their own fields back. */
  registerClass(type: Class): this {
    this.#graph.classes.register(type);
    return this;
  }

  fromElements<T>(...values: T[]): DataStream<T> {
    return this.fromCollection(values);
  }

  fromCollection<T>(values: Iterable<T>): DataStream<T> {
    return this.#source(collectionSource(values));
  }

  /** Records from the caller: the array, iterable or stream at `name` in the run's `inputs` option. */
  fromInput<T = unknown>(name: string, options: BoundedOption = {}): DataStream<T> {
    return DataStream.from(this.#graph, addInput(this.#graph, name, options));
  }

  /** Records from your own generator. Has one subtask unless given more; each then calls `produce`. */
  fromSource<T>(
    produce: (ctx: Context) => AnyIterable<T> | Promise<AnyIterable<T>>,
    options: BoundedOption = {},
  ): DataStream<T> {
    return this.#source(functionSource(produce, options));
  }

  /** The whole numbers from `from` to `to`, both included. Each subtask makes a contiguous part. */
  fromSequence(from: number, to: number): DataStream<number> {
    return this.#source(sequenceSource(from, to));
  }

  /** `make(0)` to `make(count - 1)`. Subtask i of p makes i, i + p, ... */
  generate<T>(count: number, make: (index: number, ctx: Context) => T): DataStream<T> {
    return this.#source(generatorSource(count, make));
  }

  /** The lines of files, folders or globs. One big file is shared out between the subtasks. */
  readLines<T>(
    paths: Paths,
    options: Required<ParseOption<string, T>> & ReadOptions,
  ): DataStream<T>;
  readLines(paths: Paths, options?: ReadOptions): DataStream<string>;
  readLines(paths: Paths, options: ReadOptions = {}): DataStream<unknown> {
    return this.#source(fileSource(LINES, paths, options));
  }

  /** The JSON value on each line that is not blank. `T` is taken on trust. */
  readJsonLines<T = unknown>(paths: Paths, options: ReadJsonOptions<T> = {}): DataStream<T> {
    return this.#source(fileSource(JSON_LINES, paths, options));
  }

  /** The elements of files that each hold one JSON array, of any size. `T` is taken on trust. */
  readJsonArray<T = unknown>(paths: Paths, options: ReadJsonArrayOptions<T> = {}): DataStream<T> {
    return this.#source(fileSource(JSON_ARRAY, paths, options));
  }

  /** Rows with just the columns of `schema`, converted to their types. */
  readCsv<const S extends CsvSchema, T = CsvRowOf<S>>(
    paths: Paths,
    options: ReadCsvOptions<T, CsvRowOf<S>> & { readonly schema: S },
  ): DataStream<T>;
  /** Rows as objects keyed by the header. Cells stay strings unless `parse` converts them. */
  readCsv<T = CsvRow>(paths: Paths, options?: ReadCsvOptions<T>): DataStream<T>;
  readCsv(paths: Paths, options: ReadCsvOptions<unknown, never> = {}): DataStream<unknown> {
    return this.#source(fileSource(CSV, paths, options));
  }

  /** The paths of the files that `paths` name, sorted, from one subtask. */
  listFiles(paths: Paths): DataStream<string> {
    return this.#source(fileListSource(paths));
  }

  #source<T>(definition: SourceDefinition): DataStream<T> {
    return DataStream.from(this.#graph, this.#graph.add({ role: 'source', definition }, []));
  }
}
