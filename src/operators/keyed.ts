import type { Push } from '../core/flow.js';
import type { Key } from '../core/key.js';
import { specialise } from '../core/specialise.js';
import type { Host, OperatorDefinition } from './operator.js';
import { withTimers } from './state/timers.js';

export type KeyOf = (record: unknown) => Key;

function keyedKernel({ context: { slots }, fail }: Host, keyOf: KeyOf, push: Push): Push {
  return (value) => {
    try {
      slots.select(keyOf(value));
    } catch (error) {
      throw fail(error);
    }
    push(value);
  };
}

/** Makes each record's key the current one. */
export function withKey(host: Host, keyOf: KeyOf, push: Push): Push {
  return specialise(keyedKernel)(host, keyOf, push);
}

/** Gives an operator's function the key of each record, and with it keyed state and timers. */
export function keyed(definition: OperatorDefinition, keyOf: KeyOf): OperatorDefinition {
  return {
    ...definition,
    keepsOutput: true,
    create(host) {
      const operator = definition.create(host);
      return withTimers(host, { ...operator, push: withKey(host, keyOf, operator.push) });
    },
  };
}
