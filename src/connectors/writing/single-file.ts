import { createReadStream } from 'node:fs';
import { open, rename, stat, writeFile } from 'node:fs/promises';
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
    // Not copyFile, which also sets the mode, and removes its target if it fails.
    const handle = await open(path, 'r+');
    try {
      await handle.truncate();
      await writeFile(handle, createReadStream(staged));
      await handle.sync();
    } finally {
      await handle.close();
    }
  }
}

/** Whether a run was killed after its rename, and before it could delete its checkpoints. */
async function isPublished(path: string, saved: Saved, empty: Uint8Array): Promise<boolean> {
  const { segments, inode } = saved;
  const found = await unlessMissing(stat(path, { bigint: true }));
  const header = segments[0].length === 0 ? empty.length : 0;
  const size = segments.reduce((sum, { length }) => sum + length, header);
  return found?.ino === inode && Number(found.size) === size;
}
