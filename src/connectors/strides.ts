/** The indexes `next`, `next + step`, ... below `end`. */
export interface Progression {
  next: number;
  readonly step: number;
  end: number;
}

/**
 * How far runs at several parallelisms got through the indexes from 0, taking every n-th each. In a
 * row of n marks, mark r says that the indexes below it that leave the remainder r are done.
 */
export type Strides = readonly (readonly number[])[];

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

export function isDone(strides: Strides, index: number): boolean {
  return strides.some((marks) => index < marks[index % marks.length]);
}

/** No index from here on is done. */
export function horizonOf(strides: Strides): number {
  return Math.max(0, ...strides.map((marks) => Math.max(...marks) - marks.length + 1));
}

/** Where one of `parallelism` subtasks starts. Some later indexes of its share may be done. */
export function startOf(strides: Strides, subtask: number, parallelism: number): number {
  const bounds = strides.map((marks) => {
    const common = gcd(marks.length, parallelism);
    return Math.min(...marks.filter((_, remainder) => (remainder - subtask) % common === 0));
  });
  const bound = Math.max(subtask, ...bounds);
  return bound + ((parallelism - ((bound - subtask) % parallelism)) % parallelism);
}

/** A run starts from the marks of its own parallelism, so there is at most one row for each. */
export function withMarks(strides: Strides, marks: readonly number[]): Strides {
  const least = Math.min(...marks);
  const kept = strides.filter((old) => old.length !== marks.length && horizonOf([old]) > least);
  return [...kept, marks];
}
