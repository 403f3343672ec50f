import type { Push } from '../core/flow.js';
import { specialise } from '../core/specialise.js';
import { KeyTable } from './key-table.js';
import type { KeyOf } from './keyed.js';
import type { Host, OperatorDefinition } from './operator.js';
import type { Reducer } from './reducers.js';

// A keyed operator heads its chain, so each record is fresh from a ring and can be kept as it is.
function rollingKernel(host: Host, keyOf: KeyOf, reducer: Reducer, table: KeyTable<unknown>): Push {
  const { push } = host.out;
  const { check, reduce } = reducer;
  const totals = table.values;
  return (record) => {
    try {
      const key = keyOf(record);
      let slot = table.find(key);
      if (slot >= 0) {
        totals[slot] = reduce(totals[slot], record);
      } else {
        check(record);
        slot = table.add(key, record);
      }
      push(totals[slot]);
    } catch (error) {
      throw host.fail(error);
    }
  };
}

/** Emits the key's total so far for every record. */
export function rollingOperator(name: string, keyOf: KeyOf, reducer: Reducer): OperatorDefinition {
  return {
    name,
    keepsOutput: true,
    create(host) {
      host.context.kept.includesOutput = true;
      const table = new KeyTable<unknown>();
      host.context.keep('totals', {
        kind: 'keyed',
        save: (add) =>
          table.keys.forEach((key, slot) => key === undefined || add(key, table.values[slot])),
        restore: (key, total) => void table.add(key, total),
        size: () => table.size,
      });
      return {
        ...reducer.lifecycle?.(host),
        push: specialise(rollingKernel)(host, keyOf, reducer, table),
      };
    },
  };
}
