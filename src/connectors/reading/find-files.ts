import { readdir, type Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { messageOf, PlanError } from '../../core/errors.js';
import { type Pipe, releasePipe, reservePipe } from './pipes.js';

export const STDIN = '-';

/** A file as it was when the job started. */
export interface InputFile {
  /** Its path in the form the user gave, for messages. */
  readonly name: string;
  readonly path: string;
  readonly sizeBytes: number;
  readonly modifiedMs: number;
  readonly inode: number;
  /** Present if it is not a regular file. */
  readonly pipe?: Pipe;
}

/** Expands paths, folders and globs to the names of files: each once, in order of path. */
export async function findFiles(patterns: readonly string[]): Promise<string[]> {
  const names = (await Promise.all(patterns.map(expand))).flat();
  const byPath = new Map(names.map((name) => [resolve(name), name]));
  return [...byPath.keys()].sort().map((path) => byPath.get(path)!);
}

/** As `findFiles`, with stdin last if it is named. Give the result to `releaseInputs` at the end. */
export async function findInputs(patterns: readonly string[]): Promise<InputFile[]> {
  const files: InputFile[] = [];
  try {
    for (const name of await findFiles(patterns.filter((pattern) => pattern !== STDIN))) {
      files.push(reserve(await describeFile(name)));
    }
  } catch (error) {
    releaseInputs(files);
    throw error;
  }
  if (patterns.includes(STDIN)) {
    files.push({
      name: 'stdin',
      path: STDIN,
      sizeBytes: 0,
      modifiedMs: 0,
      inode: 0,
      pipe: reservePipe(),
    });
  }
  return files;
}

export function releaseInputs(files: readonly InputFile[]): void {
  for (const { pipe } of files) if (pipe) releasePipe(pipe);
}

/** Opens nothing. */
export async function describeFile(name: string): Promise<InputFile & { regular: boolean }> {
  const stats = await statIfPresent(name);
  if (stats === undefined) throw missing(name);
  const { size: sizeBytes, mtimeMs: modifiedMs, ino: inode } = stats;
  return { name, path: resolve(name), sizeBytes, modifiedMs, inode, regular: stats.isFile() };
}

function reserve({ regular, ...file }: InputFile & { regular: boolean }): InputFile {
  try {
    return regular ? file : { ...file, pipe: reservePipe(file.path) };
  } catch (error) {
    throw unreadable(file.name, error);
  }
}

async function expand(pattern: string): Promise<string[]> {
  // What exists is taken literally, so `data [1].txt` is a name and not a glob.
  const stats = await statIfPresent(pattern);
  if (stats?.isDirectory()) {
    const names = await match('**', pattern);
    if (names.length > 0) return names.map((name) => join(pattern, name));
    throw new PlanError(`The folder ${pattern} holds no files, hidden ones aside.`);
  }
  if (stats !== undefined) return [pattern];

  const { isDynamicPattern } = await import('tinyglobby');
  if (!isDynamicPattern(pattern)) throw missing(pattern);
  const names = await match(pattern, '.');
  if (names.length > 0) return names;
  throw new PlanError(`No file matches ${pattern}${lookedIn(pattern)}.`);
}

async function match(pattern: string, cwd: string): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  // tinyglobby passes over a folder that it cannot list, which would lose its records in silence.
  let failure: PlanError | undefined;
  const list = (path: string, options: { withFileTypes: true }, done: Listed): void =>
    readdir(path, options, (error, entries) => {
      if (error !== null && !isAbsent(error)) failure ??= unreadable(path, error);
      done(error, entries);
    });
  const fs = { readdir: list as typeof readdir };
  const names = await glob(pattern, { cwd, absolute: isAbsolute(pattern), fs });
  if (failure !== undefined) throw failure;
  return names;
}

type Listed = (error: Error | null, entries: unknown[]) => void;

async function statIfPresent(name: string): Promise<Stats | undefined> {
  try {
    return await stat(name);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw unreadable(name, error);
  }
}

function isAbsent(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === 'ENOENT' || code === 'ENOTDIR' || code === 'ENAMETOOLONG';
}

function missing(name: string): PlanError {
  return new PlanError(`The file ${name} does not exist${lookedIn(name)}.`);
}

function unreadable(name: string, cause: unknown): PlanError {
  return new PlanError(`${name} cannot be read: ${messageOf(cause)}`, { cause });
}

function lookedIn(name: string): string {
  return isAbsolute(name) ? '' : ` (looked in ${process.cwd()})`;
}
