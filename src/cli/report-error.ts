import { inspect } from 'node:util';
import { plainText } from '../views/terminal-text.js';

export const enum ExitCode {
  Failure = 1,
  Usage = 2,
}

/** The command line itself is wrong. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** The job's module threw as it was imported. */
export class LoadError extends Error {
  override readonly name = 'LoadError';
}

/** Generated code, any module of Node itself, and the TypeScript compiler. */
const OWN_FRAME = /[( ](millrace:compiled|node:)|node_modules.(jiti|esbuild)/;
const OWN_FOLDER = new URL('.', import.meta.url).href;

/** Prints an error for a person, and returns the exit code. */
export function reportError(error: unknown): ExitCode {
  // By name: the job may use another copy of the library.
  const { name, message, cause } = Object(error) as Error;
  if (name === 'UsageError') say([message]);
  else if (name === 'PlanError') say(message.split('\n'));
  else if (name === 'JobError' || name === 'LoadError')
    say([...message.split('\n'), ...userFrames(cause)]);
  else say(inspect(error).split('\n'));
  return name === 'UsageError' ? ExitCode.Usage : ExitCode.Failure;
}

/** Prints the flag parser's complaint, and its suggestion if it has one, as one line. */
export function reportMisuse(complaint: string): void {
  const text = complaint
    .replace(/^error: /, '')
    .trim()
    .replaceAll('\n', ' ');
  say([`${text.replace(/(?<!\.|\?\))$/, '.')} See --help.`]);
}

/** Messages quote names, paths and records, which must not drive the terminal. */
function say(lines: readonly string[]): void {
  console.error(`millrace: ${lines.map(plainText).join('\n')}`);
}

function userFrames(cause: unknown): string[] {
  const lines = String((Object(cause) as Error).stack).split('\n');
  return lines.filter(
    (line) => /^\s+at /.test(line) && !OWN_FRAME.test(line) && !line.includes(OWN_FOLDER),
  );
}
