import { readdir, rename, rm, stat } from 'node:fs/promises';
import { syncFolder } from '../../core/sync-folder.js';
import { unlessMissing } from '../../core/system-errors.js';
import type { Publisher, TargetSetup } from './publisher.js';
import type { StagedFile, Staging } from './staging.js';

/** Only files named like this are ever removed from a folder of parts. */
const PART = /^part-(\d{6,})-\d{3,}-mr([\da-f]{12})\.(txt|jsonl|csv|tsv)(\.gz)?$/;

interface Saved {
  /** Marks the parts of a run, and of those that resume it. */
  readonly series: string;
  /** How many publications there have been, with the latest. */
  readonly batches: number;
  /** The files of the latest publication, which may not have happened yet. */
  readonly latest: readonly StagedFile[];
}

/** Publishes a batch of parts at a time. A note is how many files a subtask has completed. */
export async function partFiles(staging: Staging, setup: TargetSetup): Promise<Publisher> {
  const { emptyOutput, extension, parallelism, checkpointing } = setup;
  const restored = setup.restored as Saved | undefined;
  let state = restored ?? { series: staging.runId, batches: 0, latest: [] };
  const taken = Array.from({ length: parallelism }, () => 0);
  /** Staged files, and the names that they will get. */
  const waiting = new Map<string, string>();
  let cleared = false;

  /** Names sort by the number of the publication, and then by `index` within it. */
  function partName(index: number): string {
    const batch = String(state.batches - 1).padStart(6, '0');
    return `part-${batch}-${String(index).padStart(3, '0')}-mr${state.series}${extension}`;
  }

  function addBatch(latest: readonly StagedFile[]): void {
    state = { series: state.series, batches: state.batches + 1, latest };
    for (const [index, { name }] of latest.entries()) waiting.set(name, partName(index));
  }

  async function removeParts(isUnwanted: (series: string, batch: number) => boolean) {
    const names = await readdir(staging.place.folder);
    // After the listing, so that it holds no part of a run that has taken over from this one.
    staging.checkLease();
    for (const name of names) {
      const [, batch, series] = PART.exec(name) ?? [];
      if (series && isUnwanted(series, Number(batch))) {
        await rm(staging.pathOf(name), { force: true });
      }
    }
  }

  async function publish(): Promise<void> {
    if (waiting.size === 0) return;
    staging.checkLease();
    // The old go first, so that nobody ever sees two runs together.
    if (!cleared) await removeParts((series) => series !== state.series);
    cleared = true;
    for (const [name, part] of waiting) {
      await rename(staging.pathOf(name), staging.pathOf(part));
      waiting.delete(name);
      staging.forget(name);
    }
    await syncFolder(staging.place.folder);
  }

  for (const [index, file] of state.latest.entries()) {
    if (await unlessMissing(stat(staging.pathOf(partName(index))))) continue;
    await staging.adopt(file);
    waiting.set(file.name, partName(index));
  }
  if (restored) {
    // These came from a newer checkpoint, which was damaged. Their records will come again.
    await removeParts((series, batch) => series === state.series && batch >= state.batches);
    await publish();
  }

  return {
    async save(notes): Promise<Saved> {
      const files: StagedFile[] = [];
      for (const [i, completed] of (notes as number[]).entries()) {
        while (taken[i] < completed) files.push(await staging.file(i, taken[i]++));
      }
      await staging.save(files);
      if (files.length > 0) addBatch(files);
      return state;
    },
    checkpointed: publish,
    async prepare() {
      if (checkpointing && state.batches > 0) return;
      const files = await Promise.all(taken.map((_, i) => staging.file(i)));
      const written = files.filter(({ length }) => length > 0);
      addBatch(written.length > 0 ? written : [files[0]]);
      const empty = await emptyOutput();
      for (const file of state.latest) await staging.seal(file, empty);
    },
    async commit() {
      await publish();
      await staging.finish();
    },
  };
}
