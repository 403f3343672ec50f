import type { Push } from '../core/flow.js';
import { specialise } from '../core/specialise.js';
import type { Host } from './host.js';
import type { KeyOf } from './keyed.js';
import type { OperatorDefinition } from './operator.js';
import type { Reducer } from './reducers.js';

// A keyed operator heads its chain, so each record is fresh from a ring and can be kept as it is.
function rollingKernel(host: Host, keyOf: KeyOf, { check, reduce }: Reducer): Push {
  const { push } = host.out;
  const table = host.state.table('totals');
  const totals = table.values;
  host.state.holdsOutput = true;
  return (record, time) => {
    try {
      const key = keyOf(record);
      let slot = table.find(key);
      if (slot >= 0) {
        totals[slot] = reduce(totals[slot], record);
      } else {
        check(record);
        slot = table.add(key, record);
      }
      push(totals[slot], time);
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
    create: (host) => ({
      ...reducer.fn?.attach(host).lifecycle,
      push: specialise(rollingKernel)(host, keyOf, reducer),
    }),
  };
}
