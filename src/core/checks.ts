import { PlanError, show } from './errors.js';

/** Checks made while a graph is built. `what` names the argument as the user wrote it. */

export function checkInteger(what: string, value: unknown, min?: number, max?: number): number {
  const number = value as number;
  if (Number.isSafeInteger(value) && number >= (min ?? number) && number <= (max ?? number)) {
    return number;
  }
  let range = '';
  if (min !== undefined)
    range = max === undefined ? ` of at least ${min}` : ` from ${min} to ${max}`;
  throw new PlanError(`${what} must be a whole number${range}, but is ${show(value)}.`);
}

export function checkFunction(what: string, value: unknown): void {
  if (typeof value !== 'function') {
    throw new PlanError(`${what} must be a function, but is ${show(value)}.`);
  }
}

export function checkText(what: string, value: unknown): string {
  if (typeof value === 'string' && value !== '') return value;
  throw new PlanError(`${what} must be a non-empty string, but is ${show(value)}.`);
}

/** For an option that may be left out. */
export function checkFlag(what: string, value: unknown): boolean | undefined {
  if (typeof value === 'boolean' || value === undefined) return value;
  throw new PlanError(`${what} must be true or false, but is ${show(value)}.`);
}

/** Refuses misspelt option names, which would otherwise be ignored in silence. */
export function checkOptions(what: string, options: unknown, names: readonly string[]): void {
  if (typeof options !== 'object' || options === null) {
    throw new PlanError(`${what} takes an object of options, but got ${show(options)}.`);
  }
  const stray = Object.keys(options).find((name) => !names.includes(name));
  if (stray !== undefined) {
    throw new PlanError(`${what} has no option ${show(stray)}. It takes ${names.join(', ')}.`);
  }
}
