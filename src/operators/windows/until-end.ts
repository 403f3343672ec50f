import type { Push } from '../../core/flow.js';
import { specialise } from '../../core/specialise.js';
import { KeyTable } from '../key-table.js';
import type { KeyOf } from '../keyed.js';
import type { Host, OperatorDefinition } from '../operator.js';
import type { Aggregator } from './aggregators.js';

function foldKernel(
  { fail }: Host,
  keyOf: KeyOf,
  { first, add }: Aggregator,
  table: KeyTable<unknown>,
): Push {
  const { values } = table;
  return (record) => {
    try {
      const key = keyOf(record);
      const slot = table.find(key);
      if (slot < 0) table.add(key, first(record));
      else values[slot] = add(values[slot], record);
    } catch (error) {
      throw fail(error);
    }
  };
}

export function untilEndOperator(keyOf: KeyOf, aggregator: Aggregator): OperatorDefinition {
  return {
    name: 'Window',
    keepsOutput: true,
    bursts: true,
    create(host) {
      const { context } = host;
      const table = new KeyTable<unknown>();
      const lifecycle = aggregator.lifecycle?.(host);
      const wrap = (value: unknown): unknown => ({ key: context.currentKey, value });
      return {
        ...lifecycle,
        push: specialise(foldKernel)(host, keyOf, aggregator, table),
        end() {
          table.keys.forEach((key, slot) => {
            context.currentKey = key;
            aggregator.finish(table.values[slot], context, wrap);
          });
          return lifecycle?.end?.();
        },
      };
    },
  };
}
