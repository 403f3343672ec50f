import { isThenable } from '../core/promises.js';
import { checkField, type Fields, type Fold, FOLDS, readNumber } from './fields.js';
import { CheckedFunction } from './user-function.js';

/** Folds records into one of the same type, for rolling aggregates and for windows. */
export interface Reducer {
  /** Sees a key's first record, which becomes its total. */
  readonly check: (record: unknown) => unknown;
  /** May change `total`. */
  readonly reduce: (total: unknown, record: unknown) => unknown;
  /** If it is the user's. */
  readonly fn?: CheckedFunction;
}

export function userReducer(userFunction: unknown): Reducer {
  const fn = new CheckedFunction('reduce', userFunction);
  const call = fn.call as Reducer['reduce'];
  return {
    check: () => {},
    reduce(total, record) {
      const result = call(total, record);
      return typeof result === 'object' && isThenable(result) ? fn.refusePromise(result) : result;
    },
    fn,
  };
}

/** Folds one field. The other fields stay those of the first record, as in Flink. */
export function fieldReducer(operation: Fold, field: unknown): Reducer {
  checkField(operation, field);
  const read = readNumber(operation, field);
  const fold = FOLDS[operation];
  return {
    check: read,
    reduce(total, record) {
      if (typeof total !== 'object') return fold(total as number, read(record));
      (total as Fields)[field] = fold((total as Fields)[field] as number, read(record));
      return total;
    },
  };
}

/** Keeps the whole record that has the least or greatest value; the first, on a tie. */
export function extremeReducer(operation: 'minBy' | 'maxBy', field: unknown): Reducer {
  const read = readNumber(operation, field);
  return {
    check: read,
    reduce:
      operation === 'minBy'
        ? (best, record) => (read(record) < read(best) ? record : best)
        : (best, record) => (read(record) > read(best) ? record : best),
  };
}
