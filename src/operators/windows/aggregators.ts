import { checkFunction } from '../../core/checks.js';
import { PlanError, show } from '../../core/errors.js';
import { isThenable, refusePromise } from '../../core/promises.js';
import { type Fold, FOLDS, type Numeric, readNumber } from '../fields.js';
import type { Host } from '../host.js';
import type { Reducer } from '../reducers.js';
import type { UserContext } from '../user-context.js';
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
  /** Gives the value to emit, if that is not the accumulator itself. */
  result?(acc: Acc): unknown;
  /** The value is emitted as it is, without its key and window. */
  readonly isRecord?: boolean;
  /** In place of a value: gives the accumulator to a function that emits, and may change it. */
  handOver?(acc: Acc, ctx: UserContext, copy: Host['copy']): void;
  /** Whether records may be folded before the keyBy edge. */
  readonly combines: boolean;
  /** It keeps no part of any record. */
  readonly onlyReads?: boolean;
  /** The user's function, whose hooks the window calls. */
  readonly fn?: CheckedFunction | undefined;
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

export function countAggregator(): Aggregator<number> {
  return {
    first: () => 1,
    add: (count) => count + 1,
    merge: (count, other) => count + other,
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
    combines: true,
    onlyReads: true,
  };
}

export function reduceAggregator({ check, reduce, fn }: Reducer): Aggregator {
  return {
    first(record) {
      check(record);
      return record;
    },
    add: reduce,
    merge: reduce,
    isRecord: true,
    combines: false,
    fn,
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
    ...(user.result && { result: (acc) => plain(user.result!(acc), 'result') }),
    combines: user.combine === true,
  };
}

/** Most keys have few records in a window, and `push` would make room for 16 more at once. */
export function appended(list: unknown[], record: unknown): unknown[] {
  if (list.length === 0) return [record];
  if (list.length === 1) return [list[0], record];
  if (list.length === 2) return [list[0], list[1], record];
  list.push(record);
  return list;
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
    add: appended,
    merge: joinLists,
    handOver(records, ctx) {
      const result = fn.call(records, ctx);
      if (isThenable(result)) fn.refusePromise(result);
    },
    combines: false,
    fn,
  };
}
