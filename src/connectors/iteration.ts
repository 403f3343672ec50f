import type { Readable } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';

export type AnyIterable<T> = Iterable<T> | AsyncIterable<T>;

export function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof (value as Iterable<unknown> | undefined)?.[Symbol.iterator] === 'function';
}

export function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return (
    typeof (value as AsyncIterable<unknown> | undefined)?.[Symbol.asyncIterator] === 'function'
  );
}

/** @internal */
export function isWebStream(value: object): value is ReadableStream<unknown> {
  return typeof (value as ReadableStream).getReader === 'function';
}

function isNodeStream(value: object): value is Readable {
  const { on, destroy } = value as Readable;
  return typeof on === 'function' && typeof destroy === 'function';
}

export interface AsyncReader {
  next(): Promise<IteratorResult<unknown>>;
  /** Lets go of the records. It may be called again, and while `next` is waiting. */
  return(): unknown;
}

/** A stream's own iterator cannot be left while it waits for data, so streams are ended directly. */
export function asyncReader(records: AsyncIterable<unknown>): AsyncReader {
  let left: [unknown] | undefined;
  const once = (leave: () => unknown) => () => (left ??= [leave()])[0];
  if (isWebStream(records)) {
    const reader = records.getReader();
    return {
      next: () => reader.read() as Promise<IteratorResult<unknown>>,
      return: once(() => reader.cancel().finally(() => reader.releaseLock())),
    };
  }
  const iterator = records[Symbol.asyncIterator]();
  const next = (): Promise<IteratorResult<unknown>> => iterator.next();
  if (!isNodeStream(records)) return { next, return: once(() => iterator.return?.()) };
  // The next read reports the error. Until then, it must not count as uncaught.
  records.on('error', () => {});
  // Past its end, a duplex stream may still be written to.
  return { next, return: () => void (records.readableEnded || records.destroy()) };
}
