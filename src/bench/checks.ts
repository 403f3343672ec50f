import { PlanError, show } from '../core/errors.js';

export function checkList<T>(what: string, list: readonly T[]): readonly T[] {
  if (Array.isArray(list) && list.length > 0) return list;
  throw new PlanError(`${what} must be an array that is not empty, but is ${show(list)}.`);
}

export function checkChoice(what: string, name: string, names: readonly string[]): void {
  if (!names.includes(name)) {
    throw new PlanError(`There is no ${what} ${show(name)}. Choose from ${names.join(', ')}.`);
  }
}
