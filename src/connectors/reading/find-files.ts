import type { Stats } from 'node:fs';
import { readlink, realpath, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { PlanError } from '../../core/errors.js';
import type { Found, PathTest } from './match-files.js';
import { brokenLink, isAbsent, lookedIn, missing, unreadable } from './path-errors.js';
import { type Pipe, releasePipe, reservePipe } from './pipes.js';

export const STDIN = '-';
/** One at a time is slow for a big folder, and all at once takes hundreds of megabytes. */
const STATS_AT_ONCE = 64;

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

/** On demand, as it loads the glob library. */
const matching = () => import('./match-files.js');

/**
 * Expands paths, folders and globs to the names of files: each once, in order of path. `restored`
 * is what a checkpoint holds for the source.
 */
export async function findFiles(
  patterns: readonly string[],
  restored?: unknown,
): Promise<string[]> {
  const names = await list(patterns, false);
  const count = (restored as { stamps?: { count: number } } | undefined)?.stamps?.count;
  if (count === undefined || count <= names.length) return names;
  // A checkpoint knows files by number, and one of format 1 also counted markers and links.
  const all = await list(patterns, true).catch(() => names);
  return all.length === count ? all : names;
}

async function list(patterns: readonly string[], keepsAll: boolean): Promise<string[]> {
  const wanted: string[] = [];
  const unwanted: string[] = [];
  for (const pattern of patterns) {
    if (/^![^(]/.test(pattern) && !(await statIfPresent(pattern))) unwanted.push(pattern.slice(1));
    else wanted.push(pattern);
  }
  const excludes = unwanted.length > 0 ? (await matching()).matcherOf(unwanted) : () => false;
  const found = await Promise.all(wanted.map((pattern) => expand(pattern, excludes, keepsAll)));
  const files = new Map<string, Found>();
  for (const file of found.flat()) {
    const key = keepsAll ? file.path : file.real;
    const other = files.get(key);
    if (other === undefined || isBetterName(file, other)) files.set(key, file);
  }
  if (files.size === 0 && unwanted.length > 0) {
    throw new PlanError(
      `No file is left of ${JSON.stringify(patterns)}. A path that starts with ! only leaves out files that the others give.`,
    );
  }
  return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1)).map(({ name }) => name);
}

/** Prefers the path that ends most like the real one, as a link may lack its file's `.gz`. */
function isBetterName(file: Found, other: Found): boolean {
  function rank({ path, real }: Found): number {
    let shared = 0;
    while (shared < path.length && path.at(-1 - shared) === real.at(-1 - shared)) shared++;
    return shared;
  }
  return rank(file) === rank(other) ? file.path <= other.path : rank(file) > rank(other);
}

/** As `findFiles`, with stdin last if it is named. Give the result to `releaseInputs` at the end. */
export async function findInputs(
  patterns: readonly string[],
  restored?: unknown,
): Promise<InputFile[]> {
  const files: InputFile[] = [];
  try {
    const paths = patterns.filter((pattern) => pattern !== STDIN);
    const names = await findFiles(paths, restored);
    for (let i = 0; i < names.length; i += STATS_AT_ONCE) {
      const described = await Promise.all(names.slice(i, i + STATS_AT_ONCE).map(describeFile));
      for (const file of described) files.push(reserve(file));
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

async function expand(
  pattern: string,
  excludes: PathTest,
  keepsMarkers: boolean,
): Promise<Found[]> {
  // What exists is taken literally, so `data [1].txt` is a name and not a glob.
  const stats = await statIfPresent(pattern);
  if (stats?.isDirectory() === false) {
    const path = resolve(pattern);
    // The pipe behind /dev/fd/63 has no path.
    const real = await realpath(path).catch(() => path);
    return excludes(path, basename(path)) ? [] : [{ name: pattern, path, real, isFolder: false }];
  }

  const { hasMagic, isMarker, match, splitGlob } = await matching();
  let excluded = false;
  const skips: PathTest = (path, name) => excludes(path, name) && (excluded = true);
  const skipsInFolder: PathTest = (path, name) =>
    (!keepsMarkers && isMarker(name)) || skips(path, name);
  const filesIn = async (folder: string): Promise<Found[]> =>
    (await match(folder, '**', skipsInFolder)).filter(({ isFolder }) => !isFolder);
  if (stats !== undefined) {
    const files = await filesIn(pattern);
    if (files.length > 0 || excluded) return files;
    throw new PlanError(
      `The folder ${pattern} holds no files, aside from names that start with . or _. Name those to read them.`,
    );
  }

  const target = await readlink(pattern).catch(() => undefined);
  if (target !== undefined) throw brokenLink(pattern, target);
  const [base, rest] = splitGlob(pattern);
  if (!rest.includes('\\') && !hasMagic(rest, { magicalBraces: true })) throw missing(pattern);
  const matches = await match(base, rest, skips);
  const folders = matches.filter(({ isFolder }) => isFolder);
  const inFolders = rest.endsWith('*') ? [] : folders.map(({ name }) => filesIn(name));
  const files = [
    matches.filter(({ isFolder }) => !isFolder),
    ...(await Promise.all(inFolders)),
  ].flat();
  if (files.length > 0 || excluded) return files;
  const advice =
    folders.length > 0 && /(?<!\*)\*$/.test(rest)
      ? ` It matches folders: to read them, give ${pattern}/`
      : '';
  throw new PlanError(`No file matches ${pattern}${lookedIn(pattern)}.${advice}`);
}

async function statIfPresent(name: string): Promise<Stats | undefined> {
  try {
    return await stat(name);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw unreadable(name, error);
  }
}
