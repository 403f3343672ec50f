import type { Push } from '../core/flow.js';
import type { Key } from '../core/key.js';
import { specialise } from '../core/specialise.js';
import type { Host, OperatorDefinition } from './operator.js';

export type KeyOf = (record: unknown) => Key;

function keyedKernel({ context, fail }: Host, keyOf: KeyOf, push: Push): Push {
  return (value) => {
    try {
      context.currentKey = keyOf(value);
    } catch (error) {
      throw fail(error);
    }
    push(value);
  };
}

/** Gives an operator's function the key of each record. */
export function keyed(definition: OperatorDefinition, keyOf: KeyOf): OperatorDefinition {
  return {
    ...definition,
    keepsOutput: true,
    create(host) {
      const operator = definition.create(host);
      return { ...operator, push: specialise(keyedKernel)(host, keyOf, operator.push) };
    },
  };
}
