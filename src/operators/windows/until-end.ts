import type { Push } from '../../core/flow.js';
import { specialise } from '../../core/specialise.js';
import { KeyTable } from '../key-table.js';
import type { Host } from '../operator.js';
import type { KeyedPart } from '../saved-state.js';
import type { Engine, EngineSetup, WindowInput } from './engine.js';

function foldKernel(
  { fail }: Host,
  { keyOf, first, add }: WindowInput,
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

/** Saves a table whose values are plain data. */
export function tableState<V>(table: KeyTable<V>): KeyedPart {
  return {
    kind: 'keyed',
    save(add) {
      table.keys.forEach((key, slot) => {
        if (key !== undefined) add(key, table.values[slot]);
      });
    },
    restore: (key, value) => void table.add(key, value as V),
    size: () => table.size,
  };
}

export function untilEndEngine({ host, inputs, fire }: EngineSetup): Engine {
  const table = new KeyTable<unknown>();
  return {
    pushes: inputs.map((input) => specialise(foldKernel)(host, input, table)),
    state: tableState(table),
    end() {
      table.keys.forEach((key, slot) => fire(key!, table.values[slot], undefined, false));
      table.clear();
    },
  };
}
