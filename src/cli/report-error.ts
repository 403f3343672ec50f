import { inspect } from 'node:util';

export const enum ExitCode {
  Failure = 1,
  Usage = 2,
}

/** The command line itself is wrong. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

const OWN_FRAME = /^\s+at .*(millrace:compiled|node:internal)/;
const OWN_FOLDER = new URL('.', import.meta.url).href;

/** Prints an error for a person, and returns the exit code. */
export function reportError(error: unknown): ExitCode {
  // By name: the job may use another copy of the library.
  const { name, message, cause } = Object(error) as Error;
  if (name === 'UsageError' || name === 'PlanError') {
    console.error(`millrace: ${message}`);
  } else if (name === 'JobError') {
    console.error([`millrace: ${message}`, ...userFrames(cause)].join('\n'));
  } else {
    console.error(`millrace: ${inspect(error)}`);
  }
  return name === 'UsageError' ? ExitCode.Usage : ExitCode.Failure;
}

function userFrames(cause: unknown): string[] {
  const lines = String((Object(cause) as Error).stack).split('\n');
  return lines.filter(
    (line) => /^\s+at /.test(line) && !OWN_FRAME.test(line) && !line.includes(OWN_FOLDER),
  );
}
