import { cannotResume } from '../resuming.js';
import type { InputFile } from './find-files.js';

/** Every checkpoint repeats the list, so a longer one is kept only as its digest. */
const MOST_FILES_LISTED = 1000;

/** Tells whether a set of files is as it was. Part of the checkpoint format. */
export interface FileStamps {
  readonly count: number;
  readonly digest: string;
  /** Size and time of change by path, to say which file differs. */
  readonly listed: ReadonlyMap<string, string> | undefined;
}

/** Refuses files that differ from those of `saved`. */
export function stampFiles(files: readonly InputFile[], saved: FileStamps | undefined): FileStamps {
  const now = new Map(files.map((file) => [file.path, `${file.sizeBytes} ${file.modifiedMs}`]));
  // Loaded on demand, as every thread of every job loads this module.
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
  const digest = hash.update(JSON.stringify([...now])).digest('hex');
  if (saved !== undefined && saved.digest !== digest) throw cannotResume(difference(saved, now));
  return { count: now.size, digest, listed: now.size <= MOST_FILES_LISTED ? now : undefined };
}

function difference({ count, listed }: FileStamps, now: ReadonlyMap<string, string>): string {
  for (const [path, stamp] of listed ?? []) {
    if (!now.has(path)) return `the input file ${path} was removed`;
    if (now.get(path) !== stamp) return `the input file ${path} has changed in size or time`;
  }
  const added = listed && [...now.keys()].find((path) => !listed.has(path));
  if (added) return `the input file ${added} was added`;
  return count === now.size
    ? `one of the ${count} input files has changed in name, size or time`
    : `the input files have changed: there were ${count}, and are now ${now.size}`;
}
