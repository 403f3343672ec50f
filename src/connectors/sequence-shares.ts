import { horizonOf, type Progression, startOf, type Strides, withMarks } from './strides.js';

/** What the subtasks of a numbered source have to do. */
export interface Work {
  /** By subtask, in rising order. */
  readonly shares: Progression[][];
  /** Indexes within the shares that an earlier run has emitted. */
  readonly done: Strides;
}

/** A way to share out indexes. `Position` is what a checkpoint keeps, and undefined at first. */
export interface Sharing<Position> {
  share(position: Position | undefined, parallelism: number): Work;
  /** The position at which `left` remains of each share. */
  positionOf(left: Progression[][], done: Strides): Position;
}

/** Subtask s takes the indexes s, s + parallelism, and so on. */
export function interleaved(end: number): Sharing<Strides> {
  return {
    share: (strides = [], step) => {
      const starts = Array.from({ length: step }, (_, subtask) => startOf(strides, subtask, step));
      const least = Math.min(...starts);
      return {
        shares: starts.map((next) => [{ next, step, end }]),
        done: strides.filter((marks) => marks.length !== step && horizonOf([marks]) > least),
      };
    },
    positionOf: (left, done) =>
      withMarks(
        done,
        left.map(([{ next }]) => next),
      ),
  };
}

/** Each cut can leave a gap to save. Past this many stretches, they are dealt out whole. */
const MOST_STRETCHES_TO_CUT = 64;

/** Contiguous splits, the longer ones first, as Flink cuts them. */
export function contiguous(from: number, end: number): Sharing<Progression[][]> {
  return {
    share: (left = [[{ next: from, step: 1, end }]], parallelism) => ({
      shares: left.length === parallelism ? left : split(joined(left.flat()), parallelism),
      done: [],
    }),
    positionOf: (left) => left,
  };
}

/** Sorted, without empty stretches, and with neighbours made one. */
function joined(stretches: readonly Progression[]): Progression[] {
  const result: Progression[] = [];
  for (const stretch of stretches.toSorted((a, b) => a.next - b.next)) {
    if (stretch.next >= stretch.end) continue;
    const last = result.at(-1);
    if (last?.end === stretch.next) last.end = stretch.end;
    else result.push({ ...stretch });
  }
  return result;
}

function split(stretches: Progression[], parallelism: number): Progression[][] {
  const mayCut = stretches.length <= MOST_STRETCHES_TO_CUT;
  let left = stretches.reduce((sum, { next, end }) => sum + (end - next), 0);
  return Array.from({ length: parallelism }, (_, subtask) => {
    const share: Progression[] = [];
    const leftAfter = left - Math.ceil(left / (parallelism - subtask));
    while (left > leftAfter) {
      const { next, end } = stretches[0];
      const cut = mayCut ? Math.min(end, next + (left - leftAfter)) : end;
      share.push({ next, step: 1, end: cut });
      left -= cut - next;
      if (cut === end) stretches.shift();
      else stretches[0].next = cut;
    }
    return share;
  });
}
