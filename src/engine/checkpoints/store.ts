import { type FileHandle, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { JobError, messageOf, PlanError } from '../../core/errors.js';
import type { Lease } from '../../core/lease.js';
import { makeFolder, syncFolder } from '../../core/sync-folder.js';
import { unlessMissing, withCodeOf } from '../../core/system-errors.js';
import { lockFolder } from './folder-lock.js';
import {
  type Checkpoint,
  DamagedError,
  decodeCheckpoint,
  encodeCheckpoint,
  VersionError,
} from './format.js';

const FILE_NAME = /^checkpoint-(\d+)\.millrace$/;
const UNFINISHED_NAME = 'checkpoint.tmp';
/** The one before the newest stands in if that is damaged. */
const KEPT = 2;
const READ_BYTES = 1 << 28;

/**
 * The checkpoints in one folder, which this run holds until `close`. Other files are left alone.
 *
 * A checkpoint comes and goes only by a rename out of or into this run's lock, which is a folder.
 * So a run that has lost its lock can change none, at whatever point it was paused.
 */
export class CheckpointStore {
  readonly folder: string;
  readonly #lock: Lease;
  readonly #unfinished: string;

  static async open(dir: string): Promise<CheckpointStore> {
    const folder = resolve(dir);
    let store: CheckpointStore | undefined;
    try {
      await makeFolder(folder);
      store = new CheckpointStore(folder, await lockFolder(folder));
      // A killed run of version 0.1 may have left this file beside the checkpoints.
      await unlessMissing(rename(join(folder, UNFINISHED_NAME), store.#unfinished));
      return store;
    } catch (cause) {
      await store?.close();
      if (cause instanceof PlanError) throw cause;
      throw new PlanError(
        `${dir} cannot be used for checkpoints: ${messageOf(cause)}. Name a folder that you may write to.`,
        { cause },
      );
    }
  }

  private constructor(folder: string, lock: Lease) {
    this.folder = folder;
    this.#lock = lock;
    this.#unfinished = join(lock.path, UNFINISHED_NAME);
  }

  /** The newest that is whole. */
  async load(): Promise<Checkpoint | undefined> {
    const faults: string[] = [];
    for (const id of (await this.#ids()).reverse()) {
      try {
        const checkpoint = await readCheckpoint(this.#pathOf(id));
        // The run that wrote it may have ended before it could sync it.
        await syncFolder(this.folder);
        return checkpoint;
      } catch (cause) {
        const fault = `${this.#pathOf(id)} cannot be read: ${messageOf(cause)}.`;
        if (cause instanceof VersionError)
          throw new PlanError(`${fault} Upgrade Millrace to resume it.`);
        if (!(cause instanceof DamagedError)) throw new PlanError(fault, { cause });
        faults.push(`The checkpoint ${this.#pathOf(id)} is damaged: ${cause.message}.`);
      }
    }
    if (faults.length === 0) return undefined;
    throw new PlanError(
      `${faults.join(' ')} Restore the folder from a backup, or delete it to start afresh.`,
    );
  }

  /** Returns its size once it is on disk. Until then no earlier one is touched. */
  async save(checkpoint: Checkpoint): Promise<number> {
    const pieces = encodeCheckpoint(checkpoint);
    try {
      await writeFile(this.#unfinished, pieces, { flush: true, mode: 0o600 });
      await rename(this.#unfinished, this.#pathOf(checkpoint.id));
      await syncFolder(this.folder);
    } catch (cause) {
      this.#lock.check();
      const message = `A checkpoint cannot be written to ${this.folder}: ${messageOf(cause)}. Earlier ones are intact; fix that and run the job again.`;
      throw withCodeOf(cause, message);
    }
    const ids = await this.#ids();
    const kept = ids.filter((id) => id <= checkpoint.id).slice(-KEPT);
    await this.#remove(ids.filter((id) => !kept.includes(id)));
    return pieces.reduce((sum, piece) => sum + piece.length, 0);
  }

  /** Oldest first: if this is cut short, what is left is still the newest. */
  async clear(): Promise<void> {
    try {
      await this.#remove(await this.#ids());
      // One that came back after a power cut would make the next run skip its input.
      await syncFolder(this.folder);
    } catch (cause) {
      const message = `Its results are published, but the checkpoints in ${this.folder} cannot be cleared: ${messageOf(cause)}`;
      throw new JobError(withCodeOf(cause, message));
    }
  }

  async close(): Promise<void> {
    await this.#lock.release();
  }

  async #ids(): Promise<number[]> {
    const names = await readdir(this.folder);
    return names
      .flatMap((name) => FILE_NAME.exec(name)?.[1] ?? [])
      .map(Number)
      .sort((a, b) => a - b);
  }

  async #remove(ids: readonly number[]): Promise<void> {
    for (const id of ids) {
      await unlessMissing(rename(this.#pathOf(id), this.#unfinished));
      await rm(this.#unfinished, { force: true });
    }
    this.#lock.check();
  }

  #pathOf(id: number): string {
    return join(this.folder, `checkpoint-${String(id).padStart(8, '0')}.millrace`);
  }
}

async function readCheckpoint(path: string): Promise<Checkpoint> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    return await decodeCheckpoint({
      length: size,
      subarray: (start, end) => readShared(file, start, Math.min(end, size)),
    });
  } finally {
    await file.close();
  }
}

/** Into shared memory, so that each subtask can be handed its part without a copy. */
async function readShared(file: FileHandle, start: number, end: number): Promise<Buffer> {
  const bytes = Buffer.from(new SharedArrayBuffer(end - start));
  for (let filled = 0; filled < bytes.length;) {
    const wanted = Math.min(bytes.length - filled, READ_BYTES);
    const { bytesRead } = await file.read(bytes, filled, wanted, start + filled);
    if (bytesRead === 0) return bytes.subarray(0, filled);
    filled += bytesRead;
  }
  return bytes;
}
