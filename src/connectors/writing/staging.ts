import { createReadStream, existsSync, readdirSync, rmSync, type Stats } from 'node:fs';
import {
  type FileHandle,
  mkdir,
  open,
  readdir,
  rm,
  rmdir,
  stat,
  truncate,
  writeFile,
} from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isRunning, processMark } from '../../core/process-mark.js';
import { syncFolder } from '../../core/sync-folder.js';

const COPY_BYTES = 1 << 20;
/** The output's tag, the process, the run, the subtask and its file. A checkpoint may need `.pending`. */
const STAGED = /^\.millrace-([\da-f]{12})-(\d+)-(\d+)-([\da-f]{12})-\d+-\d+\.(tmp|pending)$/;

/** A hidden file beside the output, of which the first `length` bytes count. */
export interface StagedFile {
  readonly name: string;
  readonly length: number;
}

/** What a subtask needs to find its files. */
export interface StagingPlace {
  readonly folder: string;
  readonly prefix: string;
  readonly checkpointing: boolean;
}

export function stagedName(place: StagingPlace, subtask: number, serial = 0): string {
  return `${place.prefix}${subtask}-${serial}.${place.checkpointing ? 'pending' : 'tmp'}`;
}

const live = new Map<string, Staging>();

/** For a program that calls `process.exit` while a job runs. */
function discardAllNow(): void {
  for (const staging of live.values()) staging.removeUnsaved();
}

/** One run's hidden files for one sink. They lie in the output's folder, so can be renamed. */
export class Staging {
  readonly runId = Buffer.from(crypto.getRandomValues(new Uint8Array(6))).toString('hex');
  readonly place: StagingPlace;
  readonly #tag: string;
  /** The files that a checkpoint may name, and how much of each is on disk for certain. */
  readonly #saved = new Map<string, number>();
  #firstCreated: string | undefined;

  /** `tag` tells this output's files from those of others in the folder. */
  constructor(folder: string, tag: string, checkpointing: boolean) {
    this.#tag = tag;
    this.place = {
      folder,
      checkpointing,
      prefix: `.millrace-${tag}-${processMark()}-${this.runId}-`,
    };
  }

  pathOf(name: string): string {
    return join(this.place.folder, name);
  }

  /** Makes each subtask's first file, and clears away those of killed runs. */
  async create(count: number, mode: number): Promise<void> {
    if (live.size === 0) process.on('exit', discardAllNow);
    live.set(this.runId, this);
    this.#firstCreated = await mkdir(this.place.folder, { recursive: true });
    // Forgetting the checkpoint option once must not cost the work that a checkpoint holds.
    await this.#removeStrays(this.place.checkpointing);
    for (let i = 0; i < count; i++) {
      await writeFile(this.pathOf(stagedName(this.place, i)), '', { flag: 'wx', mode });
    }
  }

  async file(subtask: number, serial = 0): Promise<StagedFile> {
    const name = stagedName(this.place, subtask, serial);
    return { name, length: (await stat(this.pathOf(name))).size };
  }

  /** Takes over a file that the restored checkpoint names. */
  async adopt({ name, length }: StagedFile): Promise<void> {
    const found = STAGED.test(name) ? await unlessMissing(stat(this.pathOf(name))) : undefined;
    if (!found || found.size < length) {
      throw new Error(
        `the checkpoint needs the output in ${this.pathOf(name)}, which is ${found ? 'cut short' : 'missing'}. ` +
          'Put it back, or delete the checkpoint folder to start again.',
      );
    }
    this.#saved.set(name, length);
  }

  /** Syncs files for a checkpoint. From now on they outlive a failure. */
  async save(files: readonly StagedFile[]): Promise<void> {
    const grown = files.filter(({ name, length }) => this.#saved.get(name) !== length);
    const anyNew = grown.some(({ name }) => !this.#saved.has(name));
    for (const { name, length } of grown) {
      const handle = await open(this.pathOf(name), 'r+');
      await handle.datasync().finally(() => handle.close());
      this.#saved.set(name, length);
    }
    if (anyNew) await syncFolder(this.place.folder);
  }

  /** The file has been published. */
  forget(name: string): void {
    this.#saved.delete(name);
  }

  /** Completes a file and syncs it. It gets `ifEmpty` if it is, then `others`, then `like`'s access. */
  async seal(
    file: StagedFile,
    ifEmpty: Uint8Array,
    others: readonly StagedFile[] = [],
    like?: Stats,
  ): Promise<void> {
    // A killed run may have written more, or have begun to seal it.
    await truncate(this.pathOf(file.name), file.length);
    const handle = await open(this.pathOf(file.name), 'a');
    try {
      if (file.length === 0) await handle.appendFile(ifEmpty);
      for (const { name, length } of others.filter((other) => other.length > 0)) {
        const range = { end: length - 1, highWaterMark: COPY_BYTES };
        await writeFile(handle, createReadStream(this.pathOf(name), range));
      }
      if (like) await copyAccess(like, handle);
      await handle.sync();
    } finally {
      await handle.close();
    }
  }

  /** The output is in place, so nothing that was staged for it is needed. */
  async finish(): Promise<void> {
    await syncFolder(this.place.folder);
    const saved = [...this.#saved.keys()];
    this.#saved.clear();
    await this.#leave(saved);
    await this.#removeStrays(true);
  }

  /** Removes what no checkpoint needs, and the folders that were made unless they are in use. */
  async discard(): Promise<void> {
    await this.#leave([]);
    const first = this.#firstCreated;
    if (first === undefined) return;
    for (let folder = this.place.folder; folder.length >= first.length; folder = dirname(folder)) {
      if (await rmdir(folder).then(() => false, Boolean)) return;
    }
  }

  removeUnsaved(): void {
    if (!existsSync(this.place.folder)) return;
    for (const name of this.#unsaved(readdirSync(this.place.folder))) {
      rmSync(this.pathOf(name), { force: true });
    }
  }

  #unsaved(names: readonly string[]): string[] {
    return names.filter((name) => name.startsWith(this.place.prefix) && !this.#saved.has(name));
  }

  async #leave(adopted: readonly string[]): Promise<void> {
    live.delete(this.runId);
    if (live.size === 0) process.off('exit', discardAllNow);
    await this.#remove([...adopted, ...this.#unsaved(await this.#list())]);
  }

  async #removeStrays(pendingToo: boolean): Promise<void> {
    const isStray = (name: string): boolean => {
      const [, tag, pid, start, runId, kind] = STAGED.exec(name) ?? [];
      if (tag !== this.#tag || this.#saved.has(name)) return false;
      if (kind === 'pending' && !pendingToo) return false;
      return !isRunning(Number(pid), start) || (Number(pid) === process.pid && !live.has(runId));
    };
    await this.#remove((await this.#list()).filter(isStray));
  }

  #list(): Promise<string[]> {
    return readdir(this.place.folder).catch(() => []);
  }

  async #remove(names: readonly string[]): Promise<void> {
    await Promise.allSettled(names.map((name) => rm(this.pathOf(name), { force: true })));
  }
}

export function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  });
}

async function copyAccess({ uid, gid, mode }: Stats, to: FileHandle): Promise<void> {
  // Only root may give a file away, and others only to a group of their own.
  await to.chown(uid, gid).catch(() => to.chown(-1, gid).catch(() => {}));
  await to.chmod(mode & 0o777);
}
