import { existsSync, readdir, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { dirname, extname, isAbsolute, join, posix, resolve, sep } from 'node:path';
import { escape, type FSOption, glob, Ignore, type Path } from 'glob';
import { brokenLink, isAbsent, missing, unreadable } from './path-errors.js';

export { hasMagic } from 'glob';

// By default the library ignores case on some systems, and cuts a long range short in silence.
const SYNTAX = { nocase: false, braceExpandMax: Infinity };
/** With `=` it names a partition of the data, as in Spark. */
const MARKER = /^_[^=]*$/;

export interface Found {
  /** Its path in the form the user gave. */
  readonly name: string;
  readonly path: string;
  /** Its path with no links in it. */
  readonly real: string;
  readonly isFolder: boolean;
}

/** Is given a full path and its last part. */
export type PathTest = (path: string, name: string) => boolean;

/** The leading folders that exist, which are taken literally, and the glob to match in them. */
export function splitGlob(pattern: string): [base: string, rest: string] {
  let base = dirname(pattern);
  while (base !== dirname(base) && !existsSync(base)) base = dirname(base);
  return [base, pattern.slice(base === '.' ? 0 : base.length).replace(/^\/+/, '')];
}

/** A pattern with no slash is tried on the name alone, as in `.gitignore`. */
export function matcherOf(patterns: readonly string[]): PathTest {
  const literal = (path: string): string =>
    escape(path.replaceAll(sep, '/'), { magicalBraces: true });
  const globs = patterns.flatMap((pattern) => {
    if (!pattern.includes('/')) return [pattern, literal(pattern)];
    const [base, rest] = splitGlob(pattern);
    const from = pattern.startsWith('**/') ? '/' : literal(resolve(base));
    const paths = [posix.join(from, rest), literal(resolve(pattern))];
    return paths.flatMap((path) => [path, posix.join(path, '**')]);
  });
  const ignore = new Ignore(globs, SYNTAX);
  return (path, name) => ignore.ignoredPath(name, path, false);
}

export const isMarker = (name: string): boolean => MARKER.test(name);

/** The files and folders in `base` that match, through links. What `skips` accepts is not opened. */
export async function match(base: string, pattern: string, skips: PathTest): Promise<Found[]> {
  const cwd = resolve(base);
  // The library passes over what it cannot open, which would lose its records in silence.
  let failure: unknown;
  function fail(error: NodeJS.ErrnoException, path: string): void {
    if (error.code === 'ENOENT' && path.includes('\uFFFD')) failure ??= missing(path);
    if (!isAbsent(error) && error.code !== 'ELOOP') {
      failure ??= unreadable(path, error, path === cwd ? '' : howToSkip(path));
    }
  }
  const fs: FSOption = {
    readdir: (path, options, done) =>
      readdir(path, options, (error, entries) => {
        if (error !== null) fail(error, path);
        done(error, entries);
      }),
    promises: {
      lstat: (path) =>
        lstat(path).catch((error) => {
          fail(error, dirname(path));
          throw error;
        }),
    },
  };

  const ignored = (entry: Path): boolean =>
    entry.fullpath() !== cwd && skips(entry.fullpath(), entry.name);
  function childrenIgnored(folder: Path): boolean {
    if (ignored(folder)) return true;
    try {
      if (folder.isSymbolicLink() && !targetOf(folder.fullpath()).isDirectory()) return true;
    } catch (error) {
      // With no extension, it may stand for a folder of files that would match.
      if (extname(folder.name) === '') failure ??= error;
      // Once it had failed to list the link, the library would forget it.
      return true;
    }
    return pattern.includes('**') && closesCycle(folder, cwd);
  }

  const ignore = { ignored, childrenIgnored };
  const options = { ...SYNTAX, cwd, fs, ignore, follow: true, withFileTypes: true } as const;
  const entries = await glob(pattern, options);
  if (failure !== undefined) throw failure;
  const prefix = join(base, '_').slice(0, -1);
  const found: Found[] = [];
  for (const entry of entries) {
    const path = entry.fullpath();
    const isLink = entry.isSymbolicLink();
    // Nobody may ever write to a pipe or a socket that merely lies in the folder.
    if (!isLink && !entry.isFile() && !entry.isDirectory()) continue;
    const isFolder = (isLink ? targetOf(path) : entry).isDirectory();
    const below = entry.relative();
    const name = isAbsolute(below) ? below : prefix + below;
    found.push({ name, path, real: realPathOf(entry), isFolder });
  }
  return found;
}

const realFolders = new WeakMap<Path, string>();

/** Only links and the folders that a pattern names cost a system call. */
function realPathOf(entry: Path): string {
  const { parent } = entry;
  const path = entry.fullpath();
  if (parent && (entry.isFile() || entry.isDirectory())) {
    if (!realFolders.has(parent)) realFolders.set(parent, realPathOf(parent));
    const folder = realFolders.get(parent)!;
    return folder === parent.fullpath() ? path : join(folder, entry.name);
  }
  try {
    return realpathSync.native(path);
  } catch {
    // It leads to a pipe, or is reported when it is opened.
    return path;
  }
}

/** Whether the walk from `cwd` has passed through this very folder on its way here. */
function closesCycle(folder: Path, cwd: string): boolean {
  const real = realPathOf(folder);
  for (let above = folder.parent; above?.fullpath().startsWith(cwd); above = above.parent) {
    if (realPathOf(above) === real) return true;
  }
  return false;
}

function targetOf(link: string): Stats {
  try {
    return statSync(link);
  } catch (error) {
    throw isAbsent(error)
      ? brokenLink(link, readlinkSync(link), howToSkip(link))
      : unreadable(link, error, howToSkip(link));
  }
}

function howToSkip(path: string): string {
  return ` To leave it out, add ${JSON.stringify(`!${path}`)} to the paths.`;
}
