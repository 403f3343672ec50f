import { createReadStream, createWriteStream } from 'node:fs';
import { rename, stat, truncate } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { unlessMissing } from '../../core/system-errors.js';
import type { Publisher, TargetSetup } from './publisher.js';
import { type StagedFile, stagedName, type Staging } from './staging.js';

interface Saved {
  /** In the order of the output. The first alone has a header. */
  readonly segments: readonly StagedFile[];
  /** Of the file that becomes the output, by which it is known after the rename. */
  readonly inode: bigint;
}

/**
 * Joins what the subtasks of this run and of earlier ones wrote. A note is a subtask's length.
 *
 * A first run appends the other segments to the first. A resumed run copies them all to a spare
 * file of its own, as an earlier run that was taken for dead may still be writing to the first.
 */
export async function singleFile(
  path: string,
  staging: Staging,
  { emptyOutput, parallelism, restored }: TargetSetup,
): Promise<Publisher> {
  const saved = restored as Saved | undefined;
  const published = saved !== undefined && (await isPublished(path, saved, await emptyOutput()));
  const earlier = saved?.segments ?? [];
  if (!published) for (const segment of earlier) await staging.adopt(segment);
  const baseIndex = saved ? parallelism : 0;
  let whole: StagedFile | undefined;

  function segmentsWith(own: readonly StagedFile[]): StagedFile[] {
    const segments = [...earlier, ...own].filter(({ length }, i) => i === 0 || length > 0);
    if (published && segments.length > earlier.length) {
      throw new Error(
        'an earlier run finished it, but more records came. Delete the checkpoint folder to start again.',
      );
    }
    return segments;
  }

  return {
    async save(notes): Promise<Saved> {
      const segments = segmentsWith(
        notes.map((note, i) => ({ name: stagedName(staging.place, i), length: note as number })),
      );
      if (published) return saved;
      await staging.save(segments);
      const { ino } = await stat(staging.pathOf(stagedName(staging.place, baseIndex)), {
        bigint: true,
      });
      return { segments, inode: ino };
    },
    async prepare({ cutShort }) {
      if (cutShort) return;
      const own = Array.from({ length: parallelism }, (_, i) => staging.file(i));
      const segments = segmentsWith(await Promise.all(own));
      if (published) return;
      const base = await staging.file(baseIndex);
      const header = segments[0].length === 0 ? await emptyOutput() : new Uint8Array();
      const others = segments.filter(({ name }) => name !== base.name);
      await staging.seal(base, header, others, await unlessMissing(stat(path)));
      whole = base;
    },
    async commit() {
      staging.checkLease();
      if (whole) await replace(path, staging.pathOf(whole.name));
      await (whole || published ? staging.finish() : staging.discard());
    },
  };
}

/** A mount point, or another user's file in a folder such as /tmp, can be written but not replaced. */
async function replace(path: string, staged: string): Promise<void> {
  try {
    await rename(staged, path);
  } catch (error) {
    if (!['EBUSY', 'EXDEV', 'EPERM'].includes((error as NodeJS.ErrnoException).code!)) throw error;
    await overwrite(path, staged);
  }
}

/** Grows the file before it changes any of it, so that a full disk leaves the old content. */
async function overwrite(path: string, staged: string): Promise<void> {
  const [{ size: oldSize }, { size }] = await Promise.all([stat(path), stat(staged)]);
  const copy = (start: number, end: number): Promise<void> =>
    pipeline(
      createReadStream(staged, { start, end: end - 1 }),
      createWriteStream(path, { flags: 'r+', start, flush: true }),
    );
  try {
    if (size > oldSize) await copy(oldSize, size);
  } catch (error) {
    await truncate(path, oldSize);
    throw error;
  }
  if (size < oldSize) await truncate(path, size);
  if (size > 0 && oldSize > 0) await copy(0, Math.min(size, oldSize));
}

/** Whether a run was killed after its rename, and before it could delete its checkpoints. */
async function isPublished(path: string, saved: Saved, empty: Uint8Array): Promise<boolean> {
  const { segments, inode } = saved;
  const found = await unlessMissing(stat(path, { bigint: true }));
  const header = segments[0].length === 0 ? empty.length : 0;
  const size = segments.reduce((sum, { length }) => sum + length, header);
  return found?.ino === inode && Number(found.size) === size;
}
