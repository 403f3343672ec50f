import { extname } from 'node:path';
import { messageOf } from '../core/errors.js';
import { checkOutputPath } from '../core/output-path.js';
import { MODULE_EXTENSION } from './job-arguments.js';
import { UsageError } from './report-error.js';

/** The flags that name a file to write, and what they write there. */
const OUTPUTS = {
  'run --report': { what: 'report', isPage: true },
  'plan -o': { what: 'plan', isPage: false },
  'bench --html': { what: 'page', isPage: true },
  'bench -o': { what: 'report', isPage: false },
};

/** Refuses a path that cannot be written, or is one of `inputs`, before any work is done for it. */
export function checkOutputFlag(
  flag: keyof typeof OUTPUTS,
  path: string | undefined,
  inputs: readonly string[],
): void {
  if (path === undefined) return;
  const { what, isPage } = OUTPUTS[flag];
  try {
    checkOutputPath(what, path, inputs);
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
  // A forgotten file name must not turn the next word, such as the job's file, into the output.
  if (isPage && !/\.html?$/i.test(path)) {
    throw new UsageError(`${flag} needs a file name that ends in .html, but got ${path}.`);
  }
  if (extname(path) !== '' && MODULE_EXTENSION.test(extname(path))) {
    throw new UsageError(`${flag} needs a file to write to, but ${path} is the name of a module.`);
  }
}

/** The job's file, and every text in its params, as the job may read a file by that name. */
export function inputsOf(file: string, params: unknown): string[] {
  return [file, ...textsIn(params)];
}

function textsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn);
}
