import { existsSync, realpathSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Command, InvalidArgumentError } from 'commander';
import { type Job, JOB_BRAND } from '../api/job.js';
import { messageOf } from '../core/errors.js';
import { loadModule } from '../workers/load-module.js';
import { LoadError, UsageError } from './report-error.js';

/** Node also runs a script that has no extension. */
export const MODULE_EXTENSION = /^(\.[cm]?[jt]s|\.[jt]sx)?$/;

export interface JobFlags {
  readonly job?: string;
  readonly parallelism?: number;
}

/** The arguments of every command that takes a job. */
export function withJobArguments(command: Command): Command {
  return command
    .argument('<file>', 'a .ts, .js, .mjs or .cjs module that exports a job')
    .argument('[params...]', "the job's params, as name=text or name:=json")
    .option('--job <name>', 'which export to use, if the file has several jobs')
    .option(
      '-p, --parallelism <n>',
      'subtasks per operator (default: one per core)',
      wholeNumber(1),
    );
}

export function wholeNumber(min = -Infinity): (text: string) => number {
  return (text) => {
    if (/^-?\d+$/.test(text) && Number(text) >= min) return Number(text);
    throw new InvalidArgumentError(
      `Give a whole number${min > -Infinity ? ` of at least ${min}` : ''}.`,
    );
  };
}

export function parseParams(words: readonly string[]): Record<string, unknown> {
  const params = new Map<string, unknown>();
  for (const word of words) {
    const [, name, isJson, text] = /^([^=:]+)(:?)=(.*)$/s.exec(word) ?? [];
    if (name === undefined) {
      throw new UsageError(
        `"${word}" is not a param. Write name=text or name:=json, and quote globs.`,
      );
    }
    if (params.has(name)) {
      throw new UsageError(
        `The param ${name} is given twice. For a list, write ${name}:='["a","b"]'.`,
      );
    }
    try {
      params.set(name, isJson ? JSON.parse(text) : text);
    } catch (error) {
      throw new UsageError(
        `The param ${name} is not JSON (${messageOf(error)}). For text, write ${name}=...`,
      );
    }
  }
  return Object.fromEntries(params);
}

async function importJobFile(file: string): Promise<Record<string, unknown>> {
  if (!existsSync(file) || !statSync(file).isFile()) {
    throw new UsageError(`There is no job file at ${file}.`);
  }
  const path = realpathSync(file);
  if (!MODULE_EXTENSION.test(extname(path))) {
    throw new UsageError(
      `${file} is not a .ts, .js, .mjs or .cjs module. Name the job's file first, and pass data as a param: input=${file}`,
    );
  }
  try {
    return await loadModule(pathToFileURL(path).href);
  } catch (cause) {
    throw new LoadError(`${file} could not be loaded: ${messageOf(cause)}`, { cause });
  }
}

export async function loadJob(file: string, name: string | undefined): Promise<Job> {
  const exports = await importJobFile(file);
  // A CommonJS module's exports arrive as its default.
  const candidates = Object.entries({ ...Object(exports.default), ...exports });
  const jobs = candidates.filter((entry): entry is [string, Job] => JOB_BRAND in Object(entry[1]));
  const matching = jobs.filter(([exported]) => name === undefined || exported === name);
  if (new Set(matching.map(([, job]) => job)).size === 1) return matching[0][1];

  if (jobs.length === 0) {
    throw new UsageError(
      `${file} exports no job. Write: export const job = defineJob(import.meta.url, ...)`,
    );
  }
  const problem = name === undefined ? 'several jobs' : `no job named ${name}`;
  const names = jobs.map(([exported]) => exported).join(', ');
  throw new UsageError(`${file} exports ${problem}. Pick one with --job: ${names}.`);
}
