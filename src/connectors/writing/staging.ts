import { createReadStream, rmSync, type Stats } from 'node:fs';
import { type FileHandle, mkdir, open, rm, rmdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

const COPY_BYTES = 1 << 20;

/** A hidden file beside the output, of which the first `length` bytes count. */
export interface StagedFile {
  readonly name: string;
  readonly length: number;
}

const live = new Set<Staging>();

/** For a program that calls `process.exit` while a job runs. */
function discardAllNow(): void {
  for (const { paths } of live) for (const path of paths) rmSync(path, { force: true });
}

/** One sink's hidden files, one for each subtask. They lie in the output's folder, so can be renamed. */
export class Staging {
  readonly runId = Buffer.from(crypto.getRandomValues(new Uint8Array(6))).toString('hex');
  readonly folder: string;
  readonly #names: readonly string[];
  #firstCreated: string | undefined;

  constructor(folder: string, count: number) {
    this.folder = folder;
    this.#names = Array.from({ length: count }, (_, i) => `.millrace-${this.runId}-${i}.tmp`);
  }

  get paths(): string[] {
    return this.#names.map((name) => this.pathOf(name));
  }

  pathOf(name: string): string {
    return join(this.folder, name);
  }

  async create(mode: number): Promise<void> {
    if (live.size === 0) process.on('exit', discardAllNow);
    live.add(this);
    this.#firstCreated = await mkdir(this.folder, { recursive: true });
    for (const path of this.paths) await writeFile(path, '', { flag: 'wx', mode });
  }

  files(): Promise<StagedFile[]> {
    return Promise.all(
      this.#names.map(async (name) => ({ name, length: (await stat(this.pathOf(name))).size })),
    );
  }

  /** Completes a file and syncs it. It gets `ifEmpty` if it is, then `others`, then `like`'s access. */
  async seal(
    file: StagedFile,
    ifEmpty: Uint8Array,
    others: readonly StagedFile[] = [],
    like?: Stats,
  ): Promise<void> {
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

  /** Removes what was not published, and makes the renames last. */
  async finish(): Promise<void> {
    await this.#removeFiles();
    // The output is in place by now, and not every system can open or sync a folder.
    await open(this.folder, 'r')
      .then((handle) => handle.sync().finally(() => handle.close()))
      .catch(() => {});
  }

  /** Removes the files, and the folders that were made for them unless others use them. */
  async discard(): Promise<void> {
    await this.#removeFiles();
    const first = this.#firstCreated;
    if (first === undefined) return;
    for (let folder = this.folder; folder.length >= first.length; folder = dirname(folder)) {
      if (await rmdir(folder).then(() => false, Boolean)) return;
    }
  }

  async #removeFiles(): Promise<void> {
    live.delete(this);
    if (live.size === 0) process.off('exit', discardAllNow);
    await Promise.allSettled(this.paths.map((path) => rm(path, { force: true })));
  }
}

async function copyAccess({ uid, gid, mode }: Stats, to: FileHandle): Promise<void> {
  // Only root may give a file away, and others only to a group of their own.
  await to.chown(uid, gid).catch(() => to.chown(-1, gid).catch(() => {}));
  await to.chmod(mode & 0o777);
}
