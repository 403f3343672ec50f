import { constants } from 'node:fs';
import { access, type FileHandle, open, readlink, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { ignoring, unlessMissing } from '../../core/system-errors.js';
import type { Coordinator } from '../../operators/operator.js';
import { openFifo } from './fifo.js';
import { partFiles } from './part-files.js';
import type { TargetSetup } from './publisher.js';
import { singleFile } from './single-file.js';
import { Staging, type StagingPlace } from './staging.js';

/** Where a sink's subtasks write. */
export type Destination =
  /** Each has files of its own. Every part needs a header; otherwise only a first run's first file. */
  | { readonly staged: StagingPlace; readonly parts: boolean; readonly resumed: boolean }
  /** All take turns at one descriptor, or at standard output. */
  | { readonly fd: number | undefined; readonly lock: Int32Array; readonly headed: Int32Array };

export interface Target extends Coordinator {
  readonly shared: Destination;
  /** The path, in a form that does not depend on the working directory or on links. */
  readonly place: string;
}

const STDOUT = ['-', '/dev/stdout', '/dev/fd/1'];
/** These may lead to a file that the shell has opened, and that must not be replaced. */
const DESCRIPTOR = /^\/(dev\/(stderr$|fd\/)|proc\/self\/fd\/)/;

/** Checks that `path` can be written, and makes ready for it. A resumed run must keep its place. */
export async function openTarget(
  path: string,
  setup: TargetSetup,
  earlierPlace: string | undefined,
): Promise<Target> {
  const checked = (place: string): string => {
    if (earlierPlace === undefined || earlierPlace === place) return place;
    throw new Error(
      `the checkpoint holds output for ${earlierPlace}. Write there, or delete the checkpoint folder to start again.`,
    );
  };
  if (STDOUT.includes(path)) return direct(checked('-'), undefined, setup);
  const parts = path.endsWith('/') || path.endsWith(sep);
  const old = await unlessMissing(stat(path));
  if (old?.isDirectory() && !parts) {
    throw new Error('it is a folder. Name a file, or end the path with / to get part files.');
  }
  if (old && !parts && (!old.isFile() || DESCRIPTOR.test(path))) {
    const place = checked(resolve(path));
    return device(
      place,
      await (old.isFIFO() ? openFifo(path, setup.isHalted) : open(path, 'a')),
      setup,
    );
  }
  if (old) await access(path, constants.W_OK);

  const real = await followLinks(resolve(path));
  const place = checked(parts ? join(real, sep) : real);
  if (setup.claims.has(real)) {
    throw new Error('another sink of this job writes there. Join their streams with union().');
  }
  setup.claims.add(real);
  const tag = await tagOf(parts ? '' : basename(real));
  const staging = new Staging(parts ? real : dirname(real), tag, setup.checkpointing);
  try {
    await staging.open();
    // Before `create`, so that the files that a checkpoint needs are not taken for strays.
    const publisher = await (parts ? partFiles(staging, setup) : singleFile(real, staging, setup));
    const resumed = setup.restored !== undefined;
    const spares = resumed && !parts ? 1 : 0;
    // The old file may be private.
    await staging.create(setup.parallelism + spares, old && !parts ? 0o600 : 0o666);
    return {
      place,
      shared: { staged: staging.place, parts, resumed },
      ...publisher,
      abort: () => staging.discard(),
    };
  } catch (error) {
    await staging.discard();
    throw error;
  }
}

/** Short, as the name itself may leave no room for more. */
async function tagOf(name: string): Promise<string> {
  return Buffer.from(await crypto.subtle.digest('SHA-256', Buffer.from(name)), 0, 6).toString(
    'hex',
  );
}

/** A resumed run continues the earlier one's output, where a second header would pass for a row. */
function direct(place: string, fd: number | undefined, { restored }: TargetSetup): Target {
  const lock = new Int32Array(new SharedArrayBuffer(4));
  const headed = new Int32Array(new SharedArrayBuffer(4));
  headed[0] = Number(restored === true);
  return { place, shared: { fd, lock, headed }, save: () => Atomics.load(headed, 0) === 1 };
}

/** There is no handle if the job was halted first, and then no subtask starts. */
function device(place: string, handle: FileHandle | undefined, setup: TargetSetup): Target {
  if (!handle) return direct(place, -1, setup);
  const close = (): Promise<void> => handle.close();
  return { ...direct(place, handle.fd, setup), commit: close, abort: close };
}

/** As `realpath`, but the end of the path, or of a link, need not exist. */
async function followLinks(path: string): Promise<string> {
  const real = await unlessMissing(realpath(path));
  if (real !== undefined) return real;
  const folder = await followLinks(dirname(path));
  // Not a link, also if another job has made the folder just now.
  const link = await ignoring(['ENOENT', 'EINVAL'], readlink(path));
  return link === undefined ? join(folder, basename(path)) : followLinks(resolve(folder, link));
}
