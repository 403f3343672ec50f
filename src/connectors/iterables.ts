import { checkFunction, checkOptions } from '../core/checks.js';
import { PlanError, show } from '../core/errors.js';
import type { Context } from '../operators/context.js';
import type { SourceDefinition } from '../operators/operator.js';
import { isIterable, IteratorSource } from './iterator-source.js';
import {
  CountingSource,
  countingCoordinator,
  functionCoordinator,
  ResumingSource,
} from './replay.js';

export type AnyIterable<T> = Iterable<T> | AsyncIterable<T>;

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

export function functionSource(
  produce: (ctx: Context) => unknown,
  options: BoundedOption,
): SourceDefinition {
  checkFunction("fromSource's first argument", produce);
  checkOptions('fromSource', options, ['bounded']);
  return {
    name: 'Custom Source',
    subtasks: 'one-by-default',
    bounded: options.bounded,
    keepsOutput: true,
    coordinate: async (setup) => functionCoordinator(setup),
    create(host) {
      host.context.keepUserState();
      const Kind = host.shared ? ResumingSource : IteratorSource;
      return new Kind(host, () => produce(host.context));
    },
  };
}
