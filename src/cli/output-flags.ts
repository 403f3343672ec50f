import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import type { Job } from '../api/job.js';
import { messageOf } from '../core/errors.js';
import { checkOutputPath } from '../core/output-path.js';
import { inputFilesOf } from '../graph/input-files.js';
import { MODULE_EXTENSION } from './job-arguments.js';
import { UsageError } from './report-error.js';

/** The flags that name a file to write, and what they write there. */
const OUTPUTS = {
  'run --report': { what: 'report', isPage: true },
  'plan -o': { what: 'plan', isPage: false },
  'bench --html': { what: 'page', isPage: true },
  'bench -o': { what: 'report', isPage: false },
};

/** Refuses a path that cannot be written, or is an input, before any work is done for it. */
export async function checkOutputFlag(
  flag: keyof typeof OUTPUTS,
  path: string | undefined,
  findInputs: () => Promise<string[]>,
): Promise<void> {
  if (path === undefined) return;
  const { what, isPage } = OUTPUTS[flag];
  const inputs = existsSync(path) ? await findInputs() : [];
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

/** The job's file, its sources' files, and every text in its params, which its own code may open. */
export async function inputsOf(
  file: string,
  job: Job,
  params: unknown,
  parallelism?: number,
): Promise<string[]> {
  return [file, ...(await inputFilesOf(job.preview(params, { parallelism }))), ...textsIn(params)];
}

function textsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn);
}
