import { types } from 'node:util';
import { type FailureSite, show } from '../core/errors.js';

/** An error in a form that crosses threads whole. Cloning one drops its class, name and code. */
type Portable =
  | { readonly value: unknown }
  | {
      readonly name: string;
      readonly message: string;
      readonly stack: string | undefined;
      readonly fields: Record<string, unknown>;
      readonly cause: Portable | undefined;
    };

export interface Failure {
  readonly site: FailureSite;
  readonly error: Portable;
}

const STANDARD_ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
const DEEPEST_CAUSE = 8;

export function toFailure(error: unknown, site: FailureSite = {}): Failure {
  const { name, file, line } = (error ?? {}) as Error & FailureSite;
  return { site: name === 'InputError' ? { ...site, file, line } : site, error: toPortable(error) };
}

function toPortable(error: unknown, depth = 0): Portable {
  if (!(error instanceof Error || types.isNativeError(error))) return { value: cloneOrShow(error) };
  const { name, message, stack, cause, code } = error as NodeJS.ErrnoException;
  const entries = Object.entries({ ...error, ...(code !== undefined && { code }) });
  const own = entries.filter(([field]) => field !== 'cause');
  return {
    name: String(name),
    message: String(message),
    stack,
    fields: Object.fromEntries(own.map(([field, value]) => [field, cloneOrShow(value)])),
    cause: cause !== undefined && depth < DEEPEST_CAUSE ? toPortable(cause, depth + 1) : undefined,
  };
}

function cloneOrShow(value: unknown): unknown {
  try {
    return structuredClone(value);
  } catch {
    return show(value);
  }
}

export function revive(portable: Portable): unknown {
  if ('value' in portable) return portable.value;
  const { name, message, stack, fields, cause } = portable;
  const type = STANDARD_ERRORS.find((standard) => standard.name === name) ?? Error;
  const error = new type(message, cause && { cause: revive(cause) });
  if (error.name !== name) error.name = name;
  return Object.assign(error, { stack }, fields);
}
