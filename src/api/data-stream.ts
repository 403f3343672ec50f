import { type CommitHooks, functionSink } from '../connectors/function-sink.js';
import { printSink } from '../connectors/print.js';
import { csvFormat, type WriteCsvOptions } from '../connectors/writing/csv-format.js';
import { fileSink } from '../connectors/writing/file-sink.js';
import type { WriteOptions } from '../connectors/writing/format.js';
import {
  jsonLinesFormat,
  linesFormat,
  type WriteJsonLinesOptions,
} from '../connectors/writing/line-formats.js';
import { checkFunction } from '../core/checks.js';
import { PlanError, show } from '../core/errors.js';
import type { Key } from '../core/key.js';
import { checkTag, type OutputTag } from '../core/output-tag.js';
import type { Graph, GraphNode, Input } from '../graph/graph.js';
import type { AsyncContextFor } from '../operators/async-attempt.js';
import type { Context, ProcessContext } from '../operators/context.js';
import { flatMapOperator } from '../operators/flat-map.js';
import { mapAsyncOperator, type MapAsyncOptions } from '../operators/map-async.js';
import type { KeyOf } from '../operators/keyed.js';
import { Side } from '../core/flow.js';
import type { OperatorDefinition } from '../operators/operator.js';
import { filterOperator, mapOperator, processOperator } from '../operators/per-record.js';
import { concatOperator, inOrderOperator, takeOperator } from '../operators/sequencing.js';
import { timestampOperator, type TimestampOptions } from '../operators/time/assign-timestamps.js';
import type { UserFunction } from '../operators/user-function.js';
import type { Window } from '../operators/windows/window.js';
import { windowingOf, type WindowOptions } from '../operators/windows/windowing.js';
import { balance } from '../partitioning/balance.js';
import { broadcast } from '../partitioning/broadcast.js';
import { custom } from '../partitioning/custom.js';
import { forward } from '../partitioning/forward.js';
import { global } from '../partitioning/global.js';
import { inOrder } from '../partitioning/in-order.js';
import { rebalance } from '../partitioning/rebalance.js';
import { rescale } from '../partitioning/rescale.js';
import { shuffle } from '../partitioning/shuffle.js';
import type { Strategy } from '../partitioning/strategy.js';
import { ConnectedStreams } from './connected-streams.js';
import type { KeyedStream } from './keyed-stream.js';
import { DataSink, OperatorSettings } from './operator-settings.js';
import { type BoundsOf, WindowedStream } from './windowed-stream.js';

/** An operator's function, plain or rich. */
export type OperatorFunction<Name extends string, In, Returns, Out, Ctx> = UserFunction<
  Name,
  (value: In, ctx: Ctx) => Returns,
  Out,
  Ctx
>;

/** Records of type `T`. `Ctx` is what the next operator's function gets as its second argument. */
export class DataStream<T, Ctx extends Context = Context> extends OperatorSettings {
  /** @internal Set by the subclass, which this module cannot import. */
  static keyed: (graph: Graph, inputs: readonly Input[], keyOf: KeyOf) => unknown;

  /** @internal */
  readonly graph: Graph;
  readonly #inputs: readonly Input[];

  /** @internal */
  constructor(graph: Graph, inputs: readonly Input[], node?: GraphNode) {
    super(node);
    this.graph = graph;
    this.#inputs = inputs;
  }

  /** @internal The output of a node. */
  static from<T>(graph: Graph, node: GraphNode): DataStream<T> {
    return new DataStream(graph, [{ from: node }], node);
  }

  map<Out>(fn: OperatorFunction<'map', T, Out, NoInfer<Out>, Ctx>): DataStream<Out> {
    return this.transform(mapOperator(fn));
  }

  filter<Kept extends T>(fn: (value: T, ctx: Ctx) => value is Kept): DataStream<Kept>;
  filter(fn: OperatorFunction<'filter', T, unknown, T, Ctx>): DataStream<T>;
  filter(fn: unknown): DataStream<T> {
    return this.transform(filterOperator(fn));
  }

  /** The function returns any iterable but a string. A generator may be endless. */
  flatMap<Out>(
    fn: OperatorFunction<'flatMap', T, Iterable<Out> & object, NoInfer<Out>, Ctx>,
  ): DataStream<Out> {
    return this.transform(flatMapOperator(fn));
  }

  /** As `map`, for a function that returns a promise. The options apply to each subtask. */
  mapAsync<Out>(
    fn: UserFunction<
      'mapAsync',
      (value: T, ctx: AsyncContextFor<Ctx>) => Out | PromiseLike<Out>,
      NoInfer<Out>
    >,
    options: MapAsyncOptions = {},
  ): DataStream<Out> {
    return this.transform(mapAsyncOperator(fn, options));
  }

  /** The function calls `ctx.emit` any number of times. */
  process<Out>(
    fn: OperatorFunction<'process', T, void, Out, Ctx & ProcessContext<Out>>,
  ): DataStream<Out> {
    return this.transform(processOperator(fn));
  }

  /** Gives each record its event time, in milliseconds. Runs at its input's parallelism. */
  assignTimestamps(timeOf: (value: T) => number, options: TimestampOptions = {}): DataStream<T> {
    return this.plain.transform(timestampOperator(timeOf as () => number, options));
  }

  /** The records that the last operator or source sent to `tag`. */
  sideOutput<Side>(tag: OutputTag<Side>): DataStream<Side> {
    const { tagName } = checkTag('sideOutput', tag);
    return new DataStream(this.graph, [{ from: this.nodeFor('sideOutput'), tag: tagName }]);
  }

  /** The records of all the streams, in no order between them. */
  union<Others extends unknown[]>(
    ...others: { [Index in keyof Others]: DataStream<Others[Index]> }
  ): DataStream<T | Others[number]> {
    const streams = [this, ...others.map((other) => checkStream('union', other))];
    return new DataStream(
      this.graph,
      streams.flatMap((stream) => stream.inputsIn(this.graph)),
    );
  }

  /** Pairs this stream with another for one function. Either may be keyed or broadcast. */
  connect<Other, OtherCtx extends Context>(
    other: DataStream<Other, OtherCtx>,
  ): ConnectedStreams<T, Other, Ctx, OtherCtx> {
    checkStream('connect', other);
    return new ConnectedStreams(this, other);
  }

  /** This stream to its end, then the other. Has one subtask. */
  concat<Other>(other: DataStream<Other>): DataStream<T | Other> {
    return this.plain.transform(concatOperator, this.inputsWith(checkStream('concat', other)));
  }

  /** The first `count` records to arrive. What feeds nothing else then stops. Has one subtask. */
  take(count: number): DataStream<T> {
    return this.plain.transform(takeOperator(count));
  }

  /** Puts the results of per-record operators back in their source's order, on one subtask. */
  inOrder(): DataStream<T> {
    return this.partition(inOrder).transform(inOrderOperator);
  }

  /** Sends each record to a subtask that is free, for work whose cost varies. */
  balance(): DataStream<T> {
    return this.partition(balance);
  }

  /** Sends all records with equal keys to one subtask: the one that Flink would. */
  // The record type comes from `this`, here and in windowAll, so that a stream of `T` is also a
  // stream of any wider type. Keyed and windowed streams cannot be: `reduce` takes and gives a `T`.
  keyBy<K extends Key, R = T>(
    this: DataStream<R>,
    keyOf: (value: NoInfer<R>) => K,
  ): KeyedStream<R, K> {
    checkFunction("keyBy's argument", keyOf);
    return DataStream.keyed(this.graph, this.#inputs, keyOf as KeyOf) as KeyedStream<R, K>;
  }

  /** Windows over the whole stream, on one subtask. The operators that follow default to one too. */
  windowAll<W extends Window, R = T>(
    this: DataStream<R>,
    window: W,
    options: WindowOptions<NoInfer<R>> = {},
  ): WindowedStream<R, never, BoundsOf<W>> {
    const windowing = { ...windowingOf('windowAll', window, options), keyless: true };
    return new WindowedStream(this.plain.global(), () => 0, windowing);
  }

  /** Sends each record to a random subtask. */
  shuffle(): DataStream<T> {
    return this.partition(shuffle);
  }

  /** Deals records out to all subtasks in turn. */
  rebalance(): DataStream<T> {
    return this.partition(rebalance);
  }

  /** Deals records out in turn, each upstream subtask to its own share of the downstream ones. */
  rescale(): DataStream<T> {
    return this.partition(rescale);
  }

  /** Sends every record to every subtask. */
  broadcast(): DataStream<T> {
    return this.partition(broadcast);
  }

  /** Sends every record to subtask 0. The operators that follow default to one subtask. */
  global(): DataStream<T> {
    return this.partition(global);
  }

  /** Keeps each record at its subtask index. Both sides must have the same parallelism. */
  forward(): DataStream<T> {
    return this.partition(forward);
  }

  /** Sends each record to the subtask that `partition` returns, from 0 to `count - 1`. */
  partitionCustom(partition: (record: T, count: number) => number): DataStream<T>;
  // TypeScript settles K at the first function, before it reads the second, unless one is annotated.
  // oxlint-disable-next-line typescript/no-explicit-any
  partitionCustom<K = any>(
    partition: (key: K, count: number) => number,
    keyOf: (value: T) => K,
  ): DataStream<T>;
  partitionCustom(partition: unknown, keyOf: unknown = (value: T) => value): DataStream<T> {
    checkFunction("partitionCustom's first argument", partition);
    checkFunction("partitionCustom's second argument", keyOf);
    return this.partition(custom(partition as () => number, keyOf as () => unknown));
  }

  /** Writes each record to standard output as Flink does: `prefix:subtask> record`. */
  print(prefix?: string): DataSink {
    return this.#sink(printSink(prefix));
  }

  /** Calls the function for each record. A promise that it returns is awaited before the next. */
  addSink(fn: OperatorFunction<'write', T, unknown, never, Ctx> & CommitHooks): DataSink {
    return this.#sink(functionSink(fn));
  }

  /**
   * Writes each record as a line of one file, which appears whole when the job succeeds. A path
   * ending in `/` gets part files, `.gz` is packed, and `'-'` is standard output.
   */
  writeLines(path: string, options: WriteOptions = {}): DataSink {
    return this.#sink(fileSink(path, linesFormat(options), options));
  }

  /** Writes each record as a line of JSON, to a path as in `writeLines`. */
  writeJsonLines(path: string, options: WriteJsonLinesOptions = {}): DataSink {
    return this.#sink(fileSink(path, jsonLinesFormat(options), options));
  }

  /** Writes each object or array as a row, to a path as in `writeLines`. */
  writeCsv(path: string, options: WriteCsvOptions = {}): DataSink {
    return this.#sink(fileSink(path, csvFormat(path, options), options));
  }

  /** @internal */
  inputsIn(graph: Graph): readonly Input[] {
    if (graph === this.graph) return this.#inputs;
    throw new PlanError(
      'This stream belongs to another job or run. Make streams inside the build function.',
    );
  }

  /** @internal The inputs of an operator with this stream on its left. */
  inputsWith(right: DataStream<unknown>): Input[] {
    const rights = right.inputsIn(this.graph).map((input) => ({ ...input, side: Side.Right }));
    return [...this.#inputs, ...rights];
  }

  /** @internal The key function of a keyed stream. */
  get keyOf(): KeyOf | undefined {
    return undefined;
  }

  /** @internal The same edges, for operators that `adapt` must leave alone. */
  get plain(): DataStream<T> {
    return new DataStream(this.graph, this.#inputs);
  }

  /** @internal */
  transform<Out>(definition: OperatorDefinition, inputs = this.#inputs): DataStream<Out> {
    const kind = { role: 'operator', definition: this.adapt(definition) } as const;
    return DataStream.from(this.graph, this.graph.add(kind, inputs));
  }

  /** @internal Lets a subclass add to every operator that reads this stream. */
  protected adapt(definition: OperatorDefinition): OperatorDefinition {
    return definition;
  }

  /** @internal */
  protected partition(strategy: Strategy): DataStream<T> {
    return new DataStream(
      this.graph,
      this.#inputs.map((input) => ({ ...input, strategy })),
    );
  }

  #sink(definition: OperatorDefinition): DataSink {
    return new DataSink(
      this.graph.add({ role: 'sink', definition: this.adapt(definition) }, this.#inputs),
    );
  }
}

export function checkStream(method: string, stream: unknown): DataStream<unknown> {
  if (stream instanceof DataStream) return stream;
  throw new PlanError(`${method} takes a stream, but got ${show(stream)}.`);
}
