/** The start of a block. Reading can begin here without a look at what comes before. */
export interface SeekPoint {
  readonly index: number;
  readonly offset: number;
  /** As `FileCursor.lines`. */
  readonly lines: number;
  /** The file has no such block: it ends here. */
  readonly atEnd: boolean;
}

/** The blocks `from`, `from + step`, ... before `after` are done. */
interface BlockRun {
  readonly fileIndex: number;
  readonly from: number;
  readonly step: number;
  after: SeekPoint;
}

/** A block of which the first `taken` records, good or bad, are done. */
export interface BegunBlock {
  readonly fileIndex: number;
  readonly index: number;
  readonly taken: number;
}

interface FileProgress {
  /** Every block before it is done. */
  start: SeekPoint;
  runs: BlockRun[];
  begun: BegunBlock[];
}

/** How much of the input all subtasks and all runs have pushed. Part of the checkpoint format. */
export interface Progress {
  /** The files before this one are done, and held `blocksBefore` blocks. */
  firstFile: number;
  blocksBefore: number;
  /** By index, for the later files that were begun. */
  readonly files: Map<number, FileProgress>;
}

export interface ReaderNote {
  /** How many earlier runs are left out, as the coordinator has them. */
  readonly omitted: number;
  readonly runs: readonly BlockRun[];
  readonly begun: BegunBlock | undefined;
}

const FILE_START: SeekPoint = { index: 0, offset: 0, lines: 0, atEnd: false };

export function noProgress(): Progress {
  return { firstFile: 0, blocksBefore: 0, files: new Map() };
}

/** How many records of a block are done: Infinity for all. */
export function takenFrom(progress: Progress, fileIndex: number, index: number): number {
  const file = progress.files.get(fileIndex);
  if (file === undefined) return 0;
  const holds = ({ from, step, after }: BlockRun): boolean =>
    index >= from && index < after.index && (index - from) % step === 0;
  if (file.runs.some(holds)) return Infinity;
  return file.begun.find((begun) => begun.index === index)?.taken ?? 0;
}

/** Adds what the notes tell. To be told something twice does no harm. */
export function advance(progress: Progress, notes: readonly ReaderNote[]): void {
  const touched = new Set<FileProgress>();
  const fileAt = (fileIndex: number): FileProgress | undefined => {
    if (fileIndex < progress.firstFile) return undefined;
    const file = progress.files.get(fileIndex) ?? { start: FILE_START, runs: [], begun: [] };
    progress.files.set(fileIndex, file);
    touched.add(file);
    return file;
  };
  for (const { runs, begun } of notes) {
    for (const run of runs) fileAt(run.fileIndex)?.runs.push(run);
    if (begun) fileAt(begun.fileIndex)?.begun.push(begun);
  }
  for (const file of touched) compact(file);
  for (let file; (file = progress.files.get(progress.firstFile))?.start.atEnd;) {
    progress.blocksBefore += file.start.index;
    progress.files.delete(progress.firstFile++);
  }
}

/** Moves the file's start as far as it can go, and drops what that or another entry implies. */
function compact(file: FileProgress): void {
  const done = new Set<number>();
  const first = file.start.index;
  const runs = file.runs
    .sort((a, b) => b.after.index - a.after.index)
    .filter(({ from, step, after }) => {
      const known = done.size;
      for (let index = after.index - 1; index >= Math.max(from, first); index -= step)
        done.add(index);
      return done.size > known;
    });
  let gap = first;
  while (done.has(gap)) gap++;
  const reached = file.runs.find(({ after }) => after.index <= gap)?.after;
  if (reached !== undefined && reached.index > first) file.start = reached;
  file.runs = runs.filter(({ after }) => after.index > file.start.index);
  const open = file.begun.filter(({ index }) => index >= gap && !done.has(index));
  open.sort((a, b) => a.taken - b.taken);
  file.begun = [...new Map(open.map((begun) => [begun.index, begun])).values()];
}

/** The blocks that one subtask has finished, less those that its coordinator has heard of. */
export class BlockLog {
  readonly #step: number;
  readonly #heard: Int32Array;
  readonly #runs: BlockRun[] = [];
  #omitted = 0;

  /** `heard` is a shared word that counts the runs which need not be told again. */
  constructor(step: number, heard: Int32Array) {
    this.#step = step;
    this.#heard = heard;
  }

  add(fileIndex: number, after: SeekPoint): void {
    const step = this.#step;
    const run = this.#runs.at(-1);
    if (run?.fileIndex === fileIndex && run.after.index + step === after.index) run.after = after;
    else this.#runs.push({ fileIndex, from: after.index - 1, step, after });
  }

  note(begun: BegunBlock | undefined): ReaderNote {
    this.#omitted += this.#runs.splice(0, Atomics.load(this.#heard, 0) - this.#omitted).length;
    return { omitted: this.#omitted, runs: this.#runs.map((run) => ({ ...run })), begun };
  }
}

/** The value for `BlockLog`'s shared word once a note is taken in. The last run may still grow. */
export function runsHeard({ omitted, runs }: ReaderNote): number {
  return omitted + Math.max(runs.length - 1, 0);
}
