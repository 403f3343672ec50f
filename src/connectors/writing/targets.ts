import { constants } from 'node:fs';
import { access, open, readdir, readlink, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import type { Coordinator, CoordinatorSetup } from '../../operators/operator.js';
import { type StagedFile, Staging } from './staging.js';

/** Where a sink's subtasks write. */
export type Destination =
  /** Each has a file of its own. With `parts`, each file needs a header; otherwise only the first. */
  | { readonly staged: readonly string[]; readonly parts: boolean }
  /** All take turns at one descriptor, or at standard output. */
  | { readonly fd: number | undefined; readonly words: SharedArrayBuffer };

export interface Target extends Coordinator {
  readonly shared: Destination;
}

export interface TargetSetup extends CoordinatorSetup {
  readonly extension: string;
  /** What an output with no records holds. */
  readonly emptyOutput: () => Promise<Uint8Array>;
}

const STDOUT = ['-', '/dev/stdout', '/dev/fd/1'];
/** These may lead to a file that the shell has opened, and that must not be replaced. */
const DESCRIPTOR = /^\/(dev\/(stderr$|fd\/)|proc\/self\/fd\/)/;
/** Only files named like this are ever removed from a folder of parts. */
const PART = /^part-\d{6,}-\d{3,}-mr[\da-f]{12}\.(txt|jsonl|csv|tsv)(\.gz)?$/;

/** Checks that `path` can be written, and makes ready for it. */
export async function openTarget(path: string, setup: TargetSetup): Promise<Target> {
  if (STDOUT.includes(path)) return { shared: direct(undefined) };
  const parts = path.endsWith('/') || path.endsWith(sep);
  const old = await unlessMissing(stat(path));
  if (old?.isDirectory() && !parts) {
    throw new Error('it is a folder. Name a file, or end the path with / to get part files.');
  }
  if (old && !parts && (!old.isFile() || DESCRIPTOR.test(path))) return device(path);
  if (old) await access(path, constants.W_OK);

  const real = await followLinks(resolve(path));
  if (setup.claims.has(real)) {
    throw new Error('another sink of this job writes there. Join their streams with union().');
  }
  setup.claims.add(real);
  const staging = new Staging(parts ? real : dirname(real), setup.parallelism);
  try {
    // The old file may be private.
    await staging.create(old && !parts ? 0o600 : 0o666);
  } catch (error) {
    await staging.discard();
    throw error;
  }
  return {
    shared: { staged: staging.paths, parts },
    ...(parts ? partFiles(staging, setup) : singleFile(real, staging, setup)),
    abort: () => staging.discard(),
  };
}

function direct(fd: number | undefined): Destination {
  return { fd, words: new SharedArrayBuffer(8) };
}

async function device(path: string): Promise<Target> {
  const handle = await open(path, 'a');
  const close = (): Promise<void> => handle.close();
  return { shared: direct(handle.fd), commit: close, abort: close };
}

type Publisher = Pick<Coordinator, 'prepare' | 'commit'>;

function singleFile(path: string, staging: Staging, { emptyOutput }: TargetSetup): Publisher {
  let whole: StagedFile | undefined;
  return {
    async prepare({ cutShort }) {
      if (cutShort) return;
      const [first, ...others] = await staging.files();
      await staging.seal(first, await emptyOutput(), others, await unlessMissing(stat(path)));
      whole = first;
    },
    async commit() {
      if (!whole) return staging.discard();
      await rename(staging.pathOf(whole.name), path);
      await staging.finish();
    },
  };
}

function partFiles(staging: Staging, { emptyOutput, extension }: TargetSetup): Publisher {
  let parts: StagedFile[];
  return {
    async prepare() {
      const files = await staging.files();
      parts = files.filter(({ length }) => length > 0);
      if (parts.length === 0) parts = [files[0]];
      const empty = await emptyOutput();
      for (const part of parts) await staging.seal(part, empty);
    },
    async commit() {
      // The old go first, so that nobody ever sees two runs together.
      const earlier = (await readdir(staging.folder)).filter((name) => PART.test(name));
      for (const name of earlier) await rm(staging.pathOf(name), { force: true });
      for (const [index, { name }] of parts.entries()) {
        const published = partName(0, index, staging.runId) + extension;
        await rename(staging.pathOf(name), staging.pathOf(published));
      }
      await staging.finish();
    },
  };
}

/** Names sort by `batch`, the number of the publication, and then by `index` within it. */
function partName(batch: number, index: number, runId: string): string {
  return `part-${String(batch).padStart(6, '0')}-${String(index).padStart(3, '0')}-mr${runId}`;
}

/** As `realpath`, but the end of the path, or of a link, need not exist. */
async function followLinks(path: string): Promise<string> {
  const real = await unlessMissing(realpath(path));
  if (real !== undefined) return real;
  const folder = await followLinks(dirname(path));
  // Not a link, also if another job has made the folder just now.
  const link = await readlink(path).catch(() => undefined);
  return link === undefined ? join(folder, basename(path)) : followLinks(resolve(folder, link));
}

function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  });
}
