import type { Key } from '../core/key.js';
import type { KeyedProcessContext } from '../operators/context.js';
import type { KeyOf } from '../operators/keyed.js';
import { extremeReducer, userReducer } from '../operators/reducers.js';
import type { UserFunction } from '../operators/user-function.js';
import {
  type Aggregate,
  type Aggregator,
  countAggregator,
  foldAggregator,
  listAggregator,
  reduceAggregator,
  userAggregator,
} from '../operators/windows/aggregators.js';
import { combiner, keyOfPartial, mergingPartials } from '../operators/windows/combiner.js';
import { untilEndOperator } from '../operators/windows/until-end.js';
import { keyBy } from '../partitioning/key-by.js';
import type { DataStream, OperatorFunction } from './data-stream.js';

type Numeric = number | bigint;

/** The name or index of a field of `T` that holds a number. A plain number is its own field 0. */
export type NumericField<T> = T extends Numeric
  ? 0
  : T extends readonly unknown[]
    ? number
    : { [Name in keyof T]-?: T[Name] extends Numeric ? Name : never }[keyof T];

export type Selector<T> = NumericField<T> | ((value: T) => Numeric);

/** Whether a selector gives numbers or bigints. */
type Selected<T, S> = (
  S extends (value: T) => infer N ? N : T extends Numeric ? T : S extends keyof T ? T[S] : number
) extends bigint
  ? bigint
  : number;

export interface WindowResult<K, V> {
  key: K;
  value: V;
}

/** A keyed stream cut into windows. Each method gives one result for each key and window. */
export class WindowedStream<T, K extends Key> {
  readonly #input: DataStream<T>;
  readonly #keyOf: KeyOf;

  /** @internal */
  constructor(input: DataStream<T>, keyOf: KeyOf) {
    this.#input = input;
    this.#keyOf = keyOf;
  }

  count(): DataStream<WindowResult<K, number>> {
    return this.#fold(countAggregator());
  }

  sum<S extends Selector<T>>(field: S): DataStream<WindowResult<K, Selected<T, S>>> {
    return this.#fold(foldAggregator('sum', field));
  }

  min<S extends Selector<T>>(field: S): DataStream<WindowResult<K, Selected<T, S>>> {
    return this.#fold(foldAggregator('min', field));
  }

  max<S extends Selector<T>>(field: S): DataStream<WindowResult<K, Selected<T, S>>> {
    return this.#fold(foldAggregator('max', field));
  }

  aggregate<Acc, Result = Acc>(
    aggregate: Aggregate<T, Acc, Result>,
  ): DataStream<WindowResult<K, Result>> {
    return this.#fold(userAggregator(aggregate));
  }

  reduce(fn: UserFunction<'reduce', (total: T, value: T) => T, T>): DataStream<T> {
    return this.#fold(reduceAggregator(userReducer(fn)));
  }

  minBy(field: Selector<T>): DataStream<T> {
    return this.#fold(reduceAggregator(extremeReducer('minBy', field)));
  }

  maxBy(field: Selector<T>): DataStream<T> {
    return this.#fold(reduceAggregator(extremeReducer('maxBy', field)));
  }

  /** Keeps all of a window's records, and hands them over when it closes. */
  process<Out>(
    fn: OperatorFunction<'process', T[], void, Out, KeyedProcessContext<K, Out>>,
  ): DataStream<Out> {
    return this.#fold(listAggregator(fn));
  }

  #fold<Out>(aggregator: Aggregator): DataStream<Out> {
    const stream = this.#input;
    if (!aggregator.combines) return stream.transform(untilEndOperator(this.#keyOf, aggregator));
    const before = { strategy: keyBy(keyOfPartial), combiner: combiner(this.#keyOf, aggregator) };
    const inputs = stream.inputsIn(stream.graph).map((input) => ({ ...input, ...before }));
    return stream.transform(untilEndOperator(keyOfPartial, mergingPartials(aggregator)), inputs);
  }
}
