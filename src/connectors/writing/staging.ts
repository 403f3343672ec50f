import { constants, createReadStream, existsSync, readdirSync, rmSync, type Stats } from 'node:fs';
import { type FileHandle, open, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Lease } from '../../core/lease.js';
import { newMark } from '../../core/process-mark.js';
import { makeFolder, syncFolder } from '../../core/sync-folder.js';
import { ignoring, unlessMissing } from '../../core/system-errors.js';

const COPY_BYTES = 1 << 20;
/** The output's tag, the run's mark, the subtask and its file. A checkpoint may need `.pending`. */
const STAGED =
  /^\.millrace-([\da-f]{12})-(\d+-\d+-[\da-f-]+)-(?:\d+-\d+\.(tmp|pending)|run\.lease)$/;

/** Never creates: a file that has been discarded must stay gone. */
export const APPEND = constants.O_WRONLY | constants.O_APPEND;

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

const live = new Set<Staging>();

/** For a program that calls `process.exit` while a job runs. */
function discardAllNow(): void {
  for (const staging of live) staging.removeUnsaved();
}

/** One run's hidden files for one sink. They lie in the output's folder, so can be renamed. */
export class Staging {
  readonly #mark = newMark();
  readonly runId = this.#mark.slice(-12);
  readonly place: StagingPlace;
  readonly #tag: string;
  /** The files that a checkpoint may name, and how much of each is on disk for certain. */
  readonly #saved = new Map<string, number>();
  #lease: Lease | undefined;
  #unmakeFolder: (() => Promise<void>) | undefined;

  /** `tag` tells this output's files from those of others in the folder. */
  constructor(folder: string, tag: string, checkpointing: boolean) {
    this.#tag = tag;
    this.place = { folder, checkpointing, prefix: this.#prefixOf(this.#mark) };
  }

  pathOf(name: string): string {
    return join(this.place.folder, name);
  }

  /** Makes the folder, and the lease that keeps other runs from removing this one's files. */
  async open(): Promise<void> {
    if (live.size === 0) process.on('exit', discardAllNow);
    live.add(this);
    this.#unmakeFolder = await makeFolder(this.place.folder);
    const path = this.#leaseOf(this.#mark);
    await writeFile(path, '', { flag: 'wx' });
    this.#lease = new Lease(path);
  }

  /** Throws if another run has taken this one for dead, and so may have removed its files. */
  checkLease(): void {
    this.#lease!.check();
  }

  /** Makes the first file of `count` subtasks, and clears away those of killed runs. */
  async create(count: number, mode: number): Promise<void> {
    // Forgetting the checkpoint option once must not cost the work that a checkpoint holds.
    await this.#removeStrays({ pendingToo: this.place.checkpointing, wait: false });
    for (let i = 0; i < count; i++) {
      await writeFile(this.pathOf(stagedName(this.place, i)), '', { flag: 'wx', mode });
    }
  }

  async file(subtask: number, serial = 0): Promise<StagedFile> {
    this.checkLease();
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
    this.checkLease();
    const grown = files.filter(({ name, length }) => this.#saved.get(name) !== length);
    for (const { name } of grown) {
      const handle = await open(this.pathOf(name), 'r+');
      await handle.datasync().finally(() => handle.close());
    }
    if (grown.some(({ name }) => !this.#saved.has(name))) await syncFolder(this.place.folder);
    for (const { name, length } of grown) this.#saved.set(name, length);
  }

  /** The file has been published. */
  forget(name: string): void {
    this.#saved.delete(name);
  }

  /** Completes a file of this run and syncs it. It gets `ifEmpty` if it is, then `others`, then `like`'s access. */
  async seal(
    file: StagedFile,
    ifEmpty: Uint8Array,
    others: readonly StagedFile[] = [],
    like?: Stats,
  ): Promise<void> {
    const handle = await open(this.pathOf(file.name), APPEND);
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
    await this.#remove([...this.#saved.keys()]);
    this.#saved.clear();
    await this.#removeStrays({ pendingToo: true, wait: true });
    await this.#leave();
  }

  /** Removes what no checkpoint needs, and the folders that were made unless they are in use. */
  async discard(): Promise<void> {
    await this.#leave();
    await this.#unmakeFolder?.();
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

  #prefixOf(mark: string): string {
    return `.millrace-${this.#tag}-${mark}-`;
  }

  #leaseOf(mark: string): string {
    return this.pathOf(`${this.#prefixOf(mark)}run.lease`);
  }

  async #leave(): Promise<void> {
    live.delete(this);
    if (live.size === 0) process.off('exit', discardAllNow);
    await this.#remove(this.#unsaved(await this.#list()));
    await this.#lease?.release().catch(() => {});
  }

  async #removeStrays({ pendingToo, wait }: { pendingToo: boolean; wait: boolean }): Promise<void> {
    const byRun = new Map<string, string[]>();
    for (const name of await this.#list()) {
      const [, tag, mark, kind] = STAGED.exec(name) ?? [];
      if (tag !== this.#tag || mark === this.#mark || this.#saved.has(name)) continue;
      if (kind !== 'pending' || pendingToo) byRun.set(mark, [...(byRun.get(mark) ?? []), name]);
    }
    // If this run has been taken over, those may be files that its successor needs.
    this.checkLease();
    for (const [mark, names] of byRun) {
      const lease = this.#leaseOf(mark);
      if (!(await this.#lease!.hasEnded(mark, lease, { wait }))) continue;
      // The lease goes first, so that a run that was only paused publishes nothing.
      await this.#remove([basename(lease)]);
      await this.#remove(names);
    }
  }

  // These two only tidy up. What they miss does no harm, and a later run tries again.

  #list(): Promise<string[]> {
    return readdir(this.place.folder).catch(() => []);
  }

  async #remove(names: readonly string[]): Promise<void> {
    await Promise.allSettled(names.map((name) => rm(this.pathOf(name), { force: true })));
  }
}

async function copyAccess({ uid, gid, mode }: Stats, to: FileHandle): Promise<void> {
  // Only root may give a file away, and others only to a group of their own.
  const refused = ['EPERM', 'EACCES', 'EINVAL', 'ENOTSUP', 'ENOSYS'];
  await ignoring(refused, to.chown(-1, gid));
  await ignoring(refused, to.chown(uid, -1));
  await to.chmod(mode & 0o777);
}
