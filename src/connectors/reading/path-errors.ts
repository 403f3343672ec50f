import { isAbsolute } from 'node:path';
import { messageOf, PlanError } from '../../core/errors.js';

/** Whether a system error only says that nothing is at the path. */
export function isAbsent(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === 'ENOENT' || code === 'ENOTDIR' || code === 'ENAMETOOLONG';
}

export function missing(name: string): PlanError {
  // Node puts U+FFFD in place of such bytes, and so cannot open a name that it has listed.
  return new PlanError(
    name.includes('\uFFFD')
      ? `The name of ${name} is not valid UTF-8. Rename it.`
      : `The file ${name} does not exist${lookedIn(name)}.`,
  );
}

export function unreadable(name: string, cause: unknown, advice = ''): PlanError {
  return new PlanError(`${name} cannot be read: ${messageOf(cause)}.${advice}`, { cause });
}

export function brokenLink(name: string, target: string, advice = ''): PlanError {
  return new PlanError(`${name} is a link to ${target}, which does not exist.${advice}`);
}

export function lookedIn(name: string): string {
  return isAbsolute(name) ? '' : ` (looked in ${process.cwd()})`;
}
