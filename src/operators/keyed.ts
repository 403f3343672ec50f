import type { Push } from '../core/flow.js';
import type { Key } from '../core/key.js';
import { specialise } from '../core/specialise.js';
import type { Host } from './host.js';
import type { OperatorDefinition } from './operator.js';
import { withTimers } from './time/timers.js';

export type KeyOf = (record: unknown) => Key;

function keyedKernel({ state: { keys }, fail }: Host, keyOf: KeyOf | undefined, push: Push): Push {
  return (value, time) => {
    try {
      keys.select(keyOf?.(value));
    } catch (error) {
      throw fail(error);
    }
    push(value, time);
  };
}

/** Makes each record's key the current one. Without `keyOf`, it has none. */
export function withKey(host: Host, keyOf: KeyOf | undefined, push: Push): Push {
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
