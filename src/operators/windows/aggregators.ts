import { checkFunction } from '../../core/checks.js';
import { PlanError, show } from '../../core/errors.js';
import { isThenable, refusePromise } from '../../core/promises.js';
import type { OperatorContext } from '../context.js';
import { type Fold, FOLDS, type Numeric, readNumber } from '../fields.js';
import type { Host, Step } from '../operator.js';
import type { Reducer } from '../reducers.js';
import { CheckedFunction } from '../user-function.js';

/** Folds the records of one key and window into an accumulator. */
export interface Folder<Acc = unknown> {
  first(record: unknown): Acc;
  /** May change `acc`. */
  add(acc: Acc, record: unknown): Acc;
}

/** How accumulators are made, joined, and turned into results. */
export interface Aggregator<Acc = unknown> extends Folder<Acc> {
  /** May change and keep both. */
  merge(acc: Acc, other: Acc): Acc;
  /** Emits the results, through `wrap` if they are to carry their key and window. */
  finish(
    acc: Acc,
    ctx: OperatorContext,
    wrap: (value: unknown) => unknown,
    copy: Host['copy'],
  ): void;
  /** Whether records may be folded before the keyBy edge. */
  readonly combines: boolean;
  /** It keeps no part of any record. */
  readonly onlyReads?: boolean;
  /** `finish` gives the accumulator to a function that may change it. */
  readonly handsOver?: boolean;
  lifecycle?(host: Host): Step;
}

/** A user's own incremental aggregate. */
export interface Aggregate<T, Acc, Result = Acc> {
  create(): Acc;
  /** Returns the new accumulator, or changes it in place and returns nothing. */
  add(acc: Acc, value: T): Acc | void;
  /** Joins two accumulators. Needed with `combine`, and for sessions. */
  merge?(acc: Acc, other: Acc): Acc | void;
  /** @default the accumulator itself */
  result?(acc: Acc): Result;
  /** Fold before the keyBy edge. The result must not depend on the order of records. */
  combine?: boolean;
}

const emitWrapped: Aggregator['finish'] = (acc, ctx, wrap) => ctx.emit(wrap(acc));

export function countAggregator(): Aggregator<number> {
  return {
    first: () => 1,
    add: (count) => count + 1,
    merge: (count, other) => count + other,
    finish: emitWrapped,
    combines: true,
    onlyReads: true,
  };
}

export function foldAggregator(operation: Fold, field: unknown): Aggregator<Numeric> {
  const read = readNumber(operation, field);
  const fold = FOLDS[operation];
  return {
    first: read,
    add: (total, record) => fold(total, read(record)),
    merge: fold,
    finish: emitWrapped,
    combines: true,
    onlyReads: true,
  };
}

export function reduceAggregator({ check, reduce, lifecycle }: Reducer): Aggregator {
  return {
    first(record) {
      check(record);
      return record;
    },
    add: reduce,
    merge: reduce,
    finish: (record, ctx) => ctx.emit(record),
    combines: false,
    lifecycle,
  };
}

export function userAggregator(
  user: Aggregate<unknown, unknown, unknown>,
  forSessions: boolean,
): Aggregator {
  if (typeof user !== 'object' || user === null) {
    throw new PlanError(`aggregate takes { create, add, merge, result }, but got ${show(user)}.`);
  }
  checkFunction("aggregate's create", user.create);
  checkFunction("aggregate's add", user.add);
  if (user.combine) checkFunction("With combine, aggregate's merge", user.merge);
  if (forSessions) checkFunction("For session windows, aggregate's merge", user.merge);

  const plain = (value: unknown, method: string): unknown => {
    if (typeof value === 'object' && isThenable(value))
      refusePromise(value, `aggregate's ${method}`);
    return value;
  };
  const updated = (acc: unknown, result: unknown, method: string): unknown => {
    if (result !== undefined) return plain(result, method);
    if (typeof acc === 'object' || acc === undefined) return acc;
    throw new TypeError(`aggregate's ${method} returned nothing. Return the new accumulator.`);
  };
  const add = (acc: unknown, record: unknown): unknown =>
    updated(acc, user.add(acc, record), 'add');
  return {
    first: (record) => add(plain(user.create(), 'create'), record),
    add,
    merge: (acc, other) => updated(acc, user.merge!(acc, other), 'merge'),
    finish: (acc, ctx, wrap) =>
      ctx.emit(wrap(user.result ? plain(user.result(acc), 'result') : acc)),
    combines: user.combine === true,
  };
}

/** Moves the shorter list to the end of the longer, so that many merges stay cheap. */
export function joinLists(a: unknown[], b: unknown[]): unknown[] {
  if (a.length < b.length) return joinLists(b, a);
  for (const record of b) a.push(record);
  return a;
}

/** Keeps every record, for a function that wants the whole window. */
export function listAggregator(userFunction: unknown): Aggregator<unknown[]> {
  const fn = new CheckedFunction('process', userFunction);
  return {
    first: (record) => [record],
    add(records, record) {
      records.push(record);
      return records;
    },
    merge: joinLists,
    finish(records, ctx) {
      const result = fn.call(records, ctx);
      if (isThenable(result)) fn.refusePromise(result);
    },
    combines: false,
    handsOver: true,
    lifecycle: (host) => fn.lifecycle(host),
  };
}
