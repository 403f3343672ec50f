import type { Key } from '../../core/key.js';
import { specialise } from '../../core/specialise.js';
import { KeyTable } from '../key-table.js';
import type { KeyOf } from '../keyed.js';
import type { Host, Operator, OperatorDefinition } from '../operator.js';
import type { Aggregator } from './aggregators.js';

/** What crosses the edge in place of some records of one key. */
export interface Partial {
  readonly key: Key;
  readonly acc: unknown;
}

export const keyOfPartial: KeyOf = (partial) => (partial as Partial).key;

const enum Limit {
  Keys = 1 << 17,
  /** How many records pass uncombined after a table that filled without halving them. */
  Rest = 1 << 21,
}

function combinerKernel(
  { context, fail }: Host,
  keyOf: KeyOf,
  { first, add }: Aggregator,
  newTable: () => KeyTable<unknown>,
): Operator {
  let table = newTable();
  let records = 0;
  let resting = 0;

  function emitAll(): void {
    const { keys, values } = table;
    table = newTable();
    records = 0;
    for (let slot = 0; slot < keys.length; slot++) {
      context.emit({ key: keys[slot], acc: values[slot] });
    }
  }

  function addKey(key: Key, record: unknown): void {
    if (table.add(key, first(record)) < Limit.Keys) return;
    if (records < Limit.Keys * 2) resting = Limit.Rest;
    emitAll();
  }

  return {
    push(record) {
      try {
        const key = keyOf(record);
        if (resting > 0) {
          resting--;
          return context.emit({ key, acc: first(record) });
        }
        if (records < Limit.Keys * 2) records++;
        const slot = table.find(key);
        if (slot < 0) addKey(key, record);
        else table.values[slot] = add(table.values[slot], record);
      } catch (error) {
        throw fail(error);
      }
    },
    end: emitAll,
  };
}

/** Folds records before the keyBy edge, in bounded memory, so that a hot key does not pin one core. */
export function combiner(keyOf: KeyOf, aggregator: Aggregator): OperatorDefinition {
  return {
    name: 'Combine',
    onlyReads: aggregator.onlyReads,
    keepsInput: !aggregator.onlyReads,
    create: (host) => specialise(combinerKernel)(host, keyOf, aggregator, () => new KeyTable()),
  };
}

/** The aggregator for the far side of the edge, whose records are partials. */
export function mergingPartials(aggregator: Aggregator): Aggregator {
  return {
    ...aggregator,
    first: (partial) => (partial as Partial).acc,
    add: (acc, partial) => aggregator.merge(acc, (partial as Partial).acc),
  };
}
