export function sum(numbers: Iterable<number | null>): number {
  let total = 0;
  for (const number of numbers) total += number ?? 0;
  return total;
}

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** The longest delay that `setTimeout` takes. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** An array twice as long that starts with the same numbers. */
export function doubled(array: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(array.length * 2);
  larger.set(array);
  return larger;
}
