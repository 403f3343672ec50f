import { show } from '../core/errors.js';
import { Attention } from '../core/flow.js';
import { refusePromise } from '../core/promises.js';
import type { Host, Source } from '../operators/operator.js';

export function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof (value as Iterable<unknown> | undefined)?.[Symbol.iterator] === 'function';
}

export function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return (
    typeof (value as AsyncIterable<unknown> | undefined)?.[Symbol.asyncIterator] === 'function'
  );
}

/** Pulls from an iterator only when its record can be pushed, so that nothing is read ahead. */
export class IteratorSource implements Source {
  done = false;
  readonly #host: Host;
  readonly #produce: () => unknown;
  #sync: Iterator<unknown> | undefined;
  #async: AsyncIterator<unknown> | undefined;
  #waiting = false;
  #closed = false;
  #arrived: IteratorResult<unknown> | undefined;

  constructor(host: Host, produce: () => unknown) {
    this.#host = host;
    this.#produce = produce;
  }

  async open(): Promise<void> {
    const records = await this.#produce();
    if (isAsyncIterable(records)) this.#async = records[Symbol.asyncIterator]();
    else if (isIterable(records) && typeof records !== 'string')
      this.#sync = records[Symbol.iterator]();
    else
      throw new TypeError(`A source needs an iterable or an async iterable, not ${show(records)}.`);
  }

  poll(budget: number): number {
    if (this.#sync === undefined) return this.#pollAsync();
    const { attention } = this.#host.flow;
    let count = 0;
    for (let pulled = 0; pulled < budget && !this.done; pulled++) {
      count += this.#accept(this.#sync.next());
      if (attention[Attention.Return] !== 0) break;
    }
    // Records were passed over, and there are more.
    if (count === 0) this.#host.flow.wake();
    return count;
  }

  /** A record that was taken from the iterator just before a stop is not lost. */
  end(): void {
    this.pushArrived();
  }

  close(): unknown {
    this.#closed = true;
    if (this.done) return undefined;
    const closing = Promise.resolve((this.#sync ?? this.#async)?.return?.());
    // A generator that is waiting for its next record cannot return until that comes, if ever.
    return this.#waiting ? void closing.catch(() => {}) : closing;
  }

  /** An async iterator is about to be asked for a record. */
  protected pulling(): void {}

  /** A record has come. False passes over it. */
  protected admit(): boolean {
    return true;
  }

  protected exhausted(): void {}

  /** Whether an async iterator has been asked for a record that is not pushed yet. */
  protected get isPulling(): boolean {
    return this.#waiting || this.#arrived !== undefined;
  }

  protected pushArrived(): number {
    const arrived = this.#arrived;
    this.#arrived = undefined;
    const count = arrived === undefined ? 0 : this.#accept(arrived);
    if (count === 0) this.#host.flow.wake();
    return count;
  }

  #pollAsync(): number {
    if (this.#arrived !== undefined) return this.pushArrived();
    if (!this.#waiting && !this.done) {
      this.pulling();
      this.#waiting = true;
      Promise.resolve(this.#async!.next()).then(this.#onArrival, this.#onError);
    }
    return 0;
  }

  readonly #onArrival = (step: IteratorResult<unknown>): void => {
    this.#waiting = false;
    this.#arrived = step;
    this.#host.flow.wake();
  };

  /** Letting go of a stream fails the read that was under way, which is no fault of the job's. */
  readonly #onError = (error: unknown): void => {
    if (!this.#closed) this.#host.fail(error);
  };

  /** Returns how many records it pushed. */
  #accept(step: IteratorResult<unknown>): number {
    if (step.done) {
      this.exhausted();
      this.done = true;
      return 0;
    }
    if (!this.admit()) return 0;
    if (typeof step.value === 'object') refusePromise(step.value, 'The source');
    this.#host.out.push(step.value);
    return 1;
  }
}
