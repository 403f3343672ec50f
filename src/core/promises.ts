export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | null | undefined)?.then === 'function';
}

/** Throws if `value` is a promise. `who` names the function that returned it. */
export function refusePromise(value: unknown, who: string): void {
  if (isThenable(value)) throw promiseError(value, who);
}

export function promiseError(promise: PromiseLike<unknown>, who: string): TypeError {
  // This error is the one to report; a later rejection must not surface as unhandled.
  promise.then(undefined, () => {});
  return new TypeError(
    `${who} returned a promise, but it must return a plain value. Do async work in mapAsync, in a sink, or in open().`,
  );
}
