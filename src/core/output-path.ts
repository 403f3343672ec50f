import { accessSync, constants, statSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { messageOf, show } from './errors.js';

/**
 * Throws if a file could not be saved at `path`, or would replace one of `inputs`, also through a
 * link. Changes nothing there. `what` names the file in messages, as `report` does.
 */
export function checkOutputPath(what: string, path: string, inputs: readonly string[] = []): void {
  if (typeof path !== 'string' || path === '') {
    throw new TypeError(`A ${what} needs a file name, but got ${show(path)}.`);
  }
  explainingOutput(what, path, () => {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory() || path.endsWith(sep)) {
      throw new Error('it is a folder. Name a file in it.');
    }
    if (!statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory()) {
      throw new Error('its folder does not exist. Create it first.');
    }
    const own = identityOf(path);
    const input = own && inputs.find((other) => identityOf(other) === own);
    if (input)
      throw new Error(`it would replace ${input}, which the job needs. Name another file.`);
    accessSync(existing ? path : dirname(path), constants.W_OK);
  });
}

/** Runs `action`, and says in any error of it which file could not be written. */
export function explainingOutput(what: string, path: string, action: () => void): void {
  try {
    action();
  } catch (cause) {
    throw new Error(`The ${what} cannot be written to ${path}: ${messageOf(cause)}`, { cause });
  }
}

/** The same for all names of one regular file. Anything else loses nothing by being written to. */
function identityOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { bigint: true });
    return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  } catch {
    return undefined;
  }
}
