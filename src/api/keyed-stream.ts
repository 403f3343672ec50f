import { PlanError } from '../core/errors.js';
import type { Key } from '../core/key.js';
import type { Graph, Input } from '../graph/graph.js';
import type { KeyedContext } from '../operators/context.js';
import { type Interval, intervalJoinOperator } from '../operators/joins/interval-join.js';
import { keyed, type KeyOf } from '../operators/keyed.js';
import type { OperatorDefinition } from '../operators/operator.js';
import { extremeReducer, fieldReducer, type Reducer, userReducer } from '../operators/reducers.js';
import { rollingOperator } from '../operators/rolling.js';
import type { Late } from '../operators/time/late.js';
import type { UserFunction } from '../operators/user-function.js';
import { type JoinKind, joinOperator } from '../operators/windows/joins.js';
import type { Window } from '../operators/windows/window.js';
import {
  countWindowing,
  type LateOption,
  windowingOf,
  type WindowOptions,
} from '../operators/windows/windowing.js';
import { keyBy } from '../partitioning/key-by.js';
import { checkStream, DataStream } from './data-stream.js';
import {
  type BoundsOf,
  type NumericField,
  type Selector,
  type WindowContext,
  WindowedStream,
} from './windowed-stream.js';

/** A stream whose records with equal keys all reach one subtask. */
export class KeyedStream<T, K extends Key = Key> extends DataStream<T, KeyedContext<K>> {
  static {
    DataStream.keyed = (graph, inputs, keyOf) => new KeyedStream(graph, inputs, keyOf);
  }

  readonly #keyOf: KeyOf;

  /** @internal */
  constructor(graph: Graph, inputs: readonly Input[], keyOf: KeyOf) {
    const strategy = keyBy(keyOf);
    super(
      graph,
      inputs.map((input) => ({ ...input, strategy })),
    );
    this.#keyOf = keyOf;
  }

  /** Emits the key's total so far for each record. */
  reduce(fn: UserFunction<'reduce', (total: T, value: T) => T, T>): DataStream<T> {
    return this.#rolling('reduce', userReducer(fn), 'Keyed Reduce');
  }

  /** For each record, emits the key's first record with the field replaced by its sum so far. */
  sum(field: NumericField<T>): DataStream<T> {
    return this.#rolling('sum', fieldReducer('sum', field));
  }

  /** As `sum`, with the least value so far. */
  min(field: NumericField<T>): DataStream<T> {
    return this.#rolling('min', fieldReducer('min', field));
  }

  /** As `sum`, with the greatest value so far. */
  max(field: NumericField<T>): DataStream<T> {
    return this.#rolling('max', fieldReducer('max', field));
  }

  /** For each record, emits the key's whole record with the least value so far. */
  minBy(field: Selector<T>): DataStream<T> {
    return this.#rolling('minBy', extremeReducer('minBy', field));
  }

  /** For each record, emits the key's whole record with the greatest value so far. */
  maxBy(field: Selector<T>): DataStream<T> {
    return this.#rolling('maxBy', extremeReducer('maxBy', field));
  }

  /** Groups each key's records, to give one result for each key and window. */
  window<W extends Window>(
    window: W,
    options: WindowOptions<T> = {},
  ): WindowedStream<T, K, BoundsOf<W>> {
    return new WindowedStream(this.plain, this.#keyOf, windowingOf('window', window, options));
  }

  /** After every `slide` records of a key, a window of its last `size`. Leftovers give no result. */
  countWindow(size: number, slide?: number): WindowedStream<T, K> {
    return new WindowedStream(this.plain, this.#keyOf, countWindowing(size, slide));
  }

  /** One result for each pair of records that share a key and a window. */
  join<Right, Out, W extends Window>(
    other: KeyedStream<Right, K>,
    window: W,
    fn: UserFunction<
      'join',
      (left: T, right: Right, ctx: WindowContext<K, NoInfer<Out>, BoundsOf<W>>) => Out,
      NoInfer<Out>
    >,
    options: LateOption<T | Right> = {},
  ): DataStream<Out> {
    return this.#windowWith('join', other, window, fn, options);
  }

  /** Hands over both streams' records for each key and window. One of the two lists may be empty. */
  coGroup<Right, Out, W extends Window = Window>(
    other: KeyedStream<Right, K>,
    window: W,
    fn: UserFunction<
      'coGroup',
      (lefts: T[], rights: Right[], ctx: WindowContext<K, Out, BoundsOf<W>>) => void,
      Out
    >,
    options: LateOption<T | Right> = {},
  ): DataStream<Out> {
    return this.#windowWith('coGroup', other, window, fn, options);
  }

  /** @internal */
  override get keyOf(): KeyOf {
    return this.#keyOf;
  }

  /** @internal */
  protected override adapt(definition: OperatorDefinition): OperatorDefinition {
    return keyed(definition, this.#keyOf);
  }

  /** Joins each record with those of `other` that have its key and are near it in event time. */
  intervalJoin<Right, Out>(
    other: KeyedStream<Right, K>,
    interval: Interval,
    fn: UserFunction<'join', (left: T, right: Right, ctx: KeyedContext<K>) => Out, NoInfer<Out>>,
    options: { late?: Late<T | Right> } = {},
  ): DataStream<Out> {
    if (!(other instanceof KeyedStream)) {
      throw new PlanError('intervalJoin takes a keyed stream. Call keyBy() on both sides.');
    }
    const join = intervalJoinOperator([this.#keyOf, other.#keyOf], interval, fn, options);
    return this.plain.transform(join, this.inputsWith(other as DataStream<unknown>));
  }

  /** @internal */
  protected override partition(): never {
    throw new PlanError(
      'The partitioning of a keyed stream cannot be replaced. Remove keyBy(), or put an operator between the two.',
    );
  }

  #windowWith<Right, Out>(
    kind: JoinKind,
    other: KeyedStream<Right, K>,
    window: Window,
    fn: unknown,
    options: LateOption<unknown>,
  ): DataStream<Out> {
    if (!(other instanceof KeyedStream)) {
      throw new PlanError(
        `${kind} takes a keyed stream first. Call keyBy() on the other stream too.`,
      );
    }
    const windowing = windowingOf(kind, window, options, ['late']);
    const operator = joinOperator(kind, windowing, [this.#keyOf, other.#keyOf], fn);
    return this.plain.transform(operator, this.inputsWith(checkStream(kind, other)));
  }

  #rolling(method: string, reducer: Reducer, name = 'Keyed Aggregation'): DataStream<T> {
    return this.plain.transform({
      ...rollingOperator(name, this.#keyOf, reducer),
      stateLayout: `a rolling ${method}`,
    });
  }
}
