import { EventEmitter } from 'node:events';
import { types } from 'node:util';
import { type FailureSite, messageOf, show } from '../core/errors.js';
import { baseOf, isErrorBase } from '../records/built-ins.js';
import { fieldKeys } from '../records/fields.js';
import {
  fromPortable,
  nativeClone,
  type Portable,
  type PortableRules,
  toPortable,
} from '../records/portable.js';

export interface Failure {
  readonly site: FailureSite;
  readonly error: Portable;
}

/** An error's class may supply these, and the class does not cross threads. */
const INHERITED = ['name', 'message', 'stack', 'code', 'cause', 'errors'];

/** Unlike a record, an error is never refused: what cannot cross is described or left out. */
const LENIENT: PortableRules = {
  baseOf(part) {
    const base = baseOf(Object.getPrototypeOf(part));
    if (base !== undefined) return base;
    if (part instanceof Error || types.isNativeError(part)) return Error;
    // Public fields say more than a description would, but a socket's lead to half the process.
    const hasData = Object.keys(part).length > 0 && !(part instanceof EventEmitter);
    return hasData && nativeClone(part) === undefined ? Object : undefined;
  },
  keysOf(part, base) {
    const own = fieldKeys(part).filter((key) => typeof key === 'string');
    if (!isErrorBase(base)) return own;
    const differs = (key: string) => Reflect.get(part, key) !== Reflect.get(base.prototype, key);
    return [...new Set([...own, ...INHERITED.filter(differs)])];
  },
  replace: (part) => nativeClone(part) ?? show(part),
};

export function toFailure(error: unknown, site: FailureSite = {}): Failure {
  const { name, file, line } = (error ?? {}) as Error & FailureSite;
  return { site: name === 'InputError' ? { ...site, file, line } : site, error: carry(error) };
}

export function revive(error: Portable): unknown {
  return fromPortable(error);
}

function carry(error: unknown): Portable {
  try {
    return structuredClone(toPortable(error, 'error', LENIENT));
  } catch {
    // A getter threw, or a field is nested too deeply for V8. The failure must still be reported.
    const { name = 'Error', stack, code } = error as NodeJS.ErrnoException;
    const bare = Object.assign(new Error(messageOf(error)), { name, stack }, code && { code });
    return toPortable(bare, 'error', LENIENT);
  }
}
