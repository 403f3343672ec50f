/** A wait cannot be withdrawn, so this bounds how long one outlives its subtask. */
const WAIT_MS = 50;

/** Resolves when the first word is no longer `value`, or sooner. */
export async function changeOf(words: Int32Array, value: number): Promise<void> {
  await Atomics.waitAsync(words, 0, value, WAIT_MS).value;
}

/** Gives a function that has `wake` called after `changeOf`, with one wait at a time. */
export function watching(wake: () => void): (words: Int32Array, value: number) => void {
  let isWaiting = false;
  return (words, value) => {
    if (isWaiting) return;
    isWaiting = true;
    void changeOf(words, value).then(() => {
      isWaiting = false;
      wake();
    });
  };
}
