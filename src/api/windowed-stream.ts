import type { Key } from '../core/key.js';
import type { KeyedProcessContext, WindowBounds } from '../operators/context.js';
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
import type { UntilEnd, Window } from '../operators/windows/window.js';
import { type Windowing, windowOperator } from '../operators/windows/window-operator.js';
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

/** What the results of a window `W` have beside their key and value. */
export type BoundsOf<W extends Window> = W extends UntilEnd ? unknown : WindowBounds;

/** `K` is `never` after `windowAll`. */
type Result<K, V, Bounds> = ([K] extends [never] ? { value: V } : WindowResult<K, V>) & Bounds;

export type WindowContext<K extends Key, Out, Bounds = WindowBounds> = KeyedProcessContext<K, Out> &
  (Bounds extends WindowBounds ? { readonly window: WindowBounds } : unknown);

/** A stream cut into windows. Each method gives one result for each key and window. */
export class WindowedStream<T, K extends Key, Bounds = unknown> {
  readonly #input: DataStream<T>;
  readonly #keyOf: KeyOf;
  readonly #windowing: Windowing;

  /** @internal */
  constructor(input: DataStream<T>, keyOf: KeyOf, windowing: Windowing) {
    this.#input = input;
    this.#keyOf = keyOf;
    this.#windowing = windowing;
  }

  count(): DataStream<Result<K, number, Bounds>> {
    return this.#fold('count', countAggregator());
  }

  sum<S extends Selector<T>>(field: S): DataStream<Result<K, Selected<T, S>, Bounds>> {
    return this.#fold('sum', foldAggregator('sum', field));
  }

  min<S extends Selector<T>>(field: S): DataStream<Result<K, Selected<T, S>, Bounds>> {
    return this.#fold('min', foldAggregator('min', field));
  }

  max<S extends Selector<T>>(field: S): DataStream<Result<K, Selected<T, S>, Bounds>> {
    return this.#fold('max', foldAggregator('max', field));
  }

  aggregate<Acc, Out = Acc>(aggregate: Aggregate<T, Acc, Out>): DataStream<Result<K, Out, Bounds>> {
    return this.#fold(
      'aggregate',
      userAggregator(aggregate, this.#windowing.window.kind === 'session'),
    );
  }

  reduce(fn: UserFunction<'reduce', (total: T, value: T) => T, T>): DataStream<T> {
    return this.#fold('reduce', reduceAggregator(userReducer(fn)));
  }

  minBy(field: Selector<T>): DataStream<T> {
    return this.#fold('minBy', reduceAggregator(extremeReducer('minBy', field)));
  }

  maxBy(field: Selector<T>): DataStream<T> {
    return this.#fold('maxBy', reduceAggregator(extremeReducer('maxBy', field)));
  }

  /** Keeps all of a window's records, and hands them over when it closes. */
  process<Out>(
    fn: OperatorFunction<'process', T[], void, Out, WindowContext<K, Out, Bounds>>,
  ): DataStream<Out> {
    return this.#fold('process', listAggregator(fn));
  }

  #fold<Out>(method: string, aggregator: Aggregator): DataStream<Out> {
    const stream = this.#input;
    const windowing = this.#windowing;
    const operator = (keyOf: KeyOf, folding: Aggregator) => {
      const definition = windowOperator('Window', windowing, [{ ...folding, keyOf }], folding);
      return { ...definition, stateLayout: `${method} of ${definition.stateLayout}` };
    };
    if (!aggregator.combines || !windowing.combinable) {
      return stream.transform(operator(this.#keyOf, aggregator));
    }
    const before = {
      combiner: combiner(this.#keyOf, aggregator, windowing),
      ...(!windowing.keyless && { strategy: keyBy(keyOfPartial) }),
    };
    const inputs = stream.inputsIn(stream.graph).map((input) => ({ ...input, ...before }));
    return stream.transform(operator(keyOfPartial, mergingPartials(aggregator)), inputs);
  }
}
