import type { Coordinator, CoordinatorSetup } from '../../operators/operator.js';
import { countingCoordinator } from '../replay.js';
import { cannotReplay, checkUnchanged } from '../resuming.js';
import { shareRead } from '../share-read.js';
import { type Decoding, planBlocks, resumePlan } from './block-plan.js';
import { type FileStamps, stampFiles } from './file-stamps.js';
import { describeFile, findFiles, type InputFile } from './find-files.js';
import { advance, noProgress, type Progress, type ReaderNote, runsHeard } from './progress.js';

/** What a checkpoint keeps of a file reader. */
interface SavedReader {
  readonly what: string;
  readonly stamps: FileStamps;
  /** Blocks are known by number, so every run must cut them alike. */
  readonly blockBytes: number;
  readonly progress: Progress;
}

/** Shares out the blocks that are left to read, and saves which are done. */
export function readerCoordinator(
  name: string,
  files: readonly InputFile[],
  decoding: Decoding,
  setup: CoordinatorSetup,
): Coordinator {
  const plan = planBlocks(files, decoding, setup);
  const size = files.reduce((sum, file) => sum + (file.pipe ? Infinity : file.sizeBytes), 0);
  const bytesShare = (): number | undefined =>
    shareRead(
      plan.readTo.reduce((sum, bytes) => sum + bytes, 0),
      size,
    );
  if (!setup.checkpointing) return { shared: plan, progress: bytesShare };
  const pipe = files.find((file) => file.pipe);
  if (pipe) throw cannotReplay(`The input ${pipe.name}`, 'Save it to a file and read that');

  const saved = setup.restored as SavedReader | undefined;
  const what = `${name} with ${JSON.stringify(decoding, ['gzip', 'encoding'])}`;
  checkUnchanged(saved, what);
  const stamps = stampFiles(files, saved?.stamps);
  const { blockBytes } = saved ?? plan;
  const before = saved?.progress ?? noProgress();
  const progress = structuredClone(before);
  const heard = new Int32Array(new SharedArrayBuffer(4 * setup.parallelism));
  files
    .slice(0, before.firstFile)
    .forEach(({ sizeBytes }, index) => (plan.readTo[index] = sizeBytes));
  return {
    progress: bytesShare,
    shared: resumePlan({ ...plan, blockBytes }, { before, heard }),
    save(notes): SavedReader {
      const told = notes as readonly ReaderNote[];
      advance(progress, told);
      told.forEach((note, subtask) => Atomics.store(heard, subtask, runsHeard(note)));
      return { what, stamps, blockBytes, progress: structuredClone(progress) };
    },
  };
}

export interface FileList {
  readonly names: readonly string[];
  readonly pushedBefore: number;
}

export async function listCoordinator(
  patterns: readonly string[],
  setup: CoordinatorSetup,
): Promise<Coordinator> {
  const names = await findFiles(patterns, setup.restored);
  const counting = countingCoordinator(setup, 'listFiles', names.length);
  const { progress } = counting;
  if (!setup.checkpointing) return { shared: { names, pushedBefore: 0 }, progress };
  const saved = setup.restored as { stamps: FileStamps } | undefined;
  const stamps = stampFiles(await Promise.all(names.map(describeFile)), saved?.stamps);
  return {
    progress,
    shared: { names, pushedBefore: counting.shared },
    save: (notes) => ({ ...(counting.save!(notes) as object), stamps }),
  };
}
