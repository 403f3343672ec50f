import type { Push } from '../../core/flow.js';
import { specialise } from '../../core/specialise.js';
import type { KeyTable } from '../../state/key-table.js';
import type { Host } from '../host.js';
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

export function untilEndEngine({ host, inputs, fire }: EngineSetup): Engine {
  const table = host.state.table('untilEnd windows');
  return {
    pushes: inputs.map((input) => specialise(foldKernel)(host, input, table)),
    end() {
      table.each((key, acc) => fire(key, acc, undefined, false));
      table.clear();
    },
  };
}
