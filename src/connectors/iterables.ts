import { PlanError, show } from '../core/errors.js';
import type { SourceDefinition } from '../operators/operator.js';
import { isIterable } from './iteration.js';
import { CountingSource, countingCoordinator } from './replay.js';

export interface BoundedOption {
  /** Whether the source is known to end. */
  readonly bounded?: boolean;
}

export function collectionSource(values: Iterable<unknown>): SourceDefinition {
  if (!isIterable(values) || typeof values === 'string') {
    throw new PlanError(
      `fromCollection takes an array or another iterable, but got ${show(values)}. ` +
        'Use fromElements for single values, and fromSource for an async iterable.',
    );
  }
  return {
    name: 'Collection Source',
    subtasks: 'one',
    bounded: true,
    keepsOutput: true,
    async coordinate(setup) {
      const { length, size = length } = values as { length?: number; size?: number };
      return countingCoordinator(setup, `a collection of ${size ?? 'uncounted'} values`, size);
    },
    create: (host) => new CountingSource(host, values, host.shared as number),
  };
}
