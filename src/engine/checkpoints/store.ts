import { mkdir, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { syncFolder } from '../../core/sync-folder.js';
import { messageOf, PlanError } from '../../core/errors.js';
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

/** The checkpoints in one folder, which this run holds until `close`. Other files are left alone. */
export class CheckpointStore {
  readonly folder: string;
  readonly #unlock: () => Promise<void>;

  static async open(dir: string): Promise<CheckpointStore> {
    const folder = resolve(dir);
    try {
      await mkdir(folder, { recursive: true });
      return new CheckpointStore(folder, await lockFolder(folder));
    } catch (cause) {
      if (cause instanceof PlanError) throw cause;
      throw new PlanError(
        `${dir} cannot be used for checkpoints: ${messageOf(cause)}. Name a folder that you may write to.`,
        { cause },
      );
    }
  }

  private constructor(folder: string, unlock: () => Promise<void>) {
    this.folder = folder;
    this.#unlock = unlock;
  }

  /** The newest that is whole. */
  async load(): Promise<Checkpoint | undefined> {
    const faults: string[] = [];
    for (const id of (await this.#ids()).reverse()) {
      try {
        return await decodeCheckpoint(await readShared(this.#pathOf(id)));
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
    const unfinished = join(this.folder, UNFINISHED_NAME);
    const pieces = encodeCheckpoint(checkpoint);
    try {
      await writeFile(unfinished, pieces, { flush: true, mode: 0o600 });
      await rename(unfinished, this.#pathOf(checkpoint.id));
      await syncFolder(this.folder);
    } catch (cause) {
      const message = `A checkpoint cannot be written to ${this.folder}: ${messageOf(cause)}. Earlier ones are intact; fix that and run the job again.`;
      throw Object.assign(new Error(message, { cause }), {
        code: (cause as NodeJS.ErrnoException).code,
      });
    }
    const ids = await this.#ids();
    const kept = ids.filter((id) => id <= checkpoint.id).slice(-KEPT);
    await this.#remove(ids.filter((id) => !kept.includes(id)));
    return pieces.reduce((sum, piece) => sum + piece.length, 0);
  }

  /** Oldest first: if this is cut short, what is left is still the newest. */
  async clear(): Promise<void> {
    await this.#remove(await this.#ids());
  }

  async close(): Promise<void> {
    await rm(join(this.folder, UNFINISHED_NAME), { force: true }).finally(this.#unlock);
  }

  async #ids(): Promise<number[]> {
    const names = await readdir(this.folder);
    return names
      .flatMap((name) => FILE_NAME.exec(name)?.[1] ?? [])
      .map(Number)
      .sort((a, b) => a - b);
  }

  async #remove(ids: readonly number[]): Promise<void> {
    for (const id of ids) await rm(this.#pathOf(id), { force: true });
  }

  #pathOf(id: number): string {
    return join(this.folder, `checkpoint-${String(id).padStart(8, '0')}.millrace`);
  }
}

/** Into shared memory, so that each subtask can be handed its part without a copy. */
async function readShared(path: string): Promise<Buffer> {
  const file = await open(path);
  try {
    const bytes = Buffer.from(new SharedArrayBuffer((await file.stat()).size));
    let filled = 0;
    for (let count = 1; count > 0 && filled < bytes.length; filled += count) {
      count = (await file.read(bytes, filled, Math.min(bytes.length - filled, READ_BYTES)))
        .bytesRead;
    }
    return bytes.subarray(0, filled);
  } finally {
    await file.close();
  }
}
