import { show } from '../core/errors.js';
import { Attention, NO_TIME } from '../core/flow.js';
import { isThenable, refusePromise } from '../core/promises.js';
import type { Host } from '../operators/host.js';
import type { Source } from '../operators/operator.js';
import { type AsyncReader, asyncReader, isAsyncIterable, isIterable } from './iteration.js';

/** A generator that is waiting for its next record cannot return until that wait ends, if ever. */
const LEAVE_MS = 1000;

/** Pulls from an iterator only when its record can be pushed, so that nothing is read ahead. */
export class IteratorSource implements Source {
  done = false;
  readonly #host: Host;
  readonly #produce: () => unknown;
  #sync: Iterator<unknown> | undefined;
  #async: AsyncReader | undefined;
  /** Set if `produce` gave a promise. Resolves once there is an iterator. */
  #producing: Promise<void> | undefined;
  #waiting = false;
  #closed = false;
  #arrived: IteratorResult<unknown> | undefined;

  constructor(host: Host, produce: () => unknown) {
    this.#host = host;
    this.#produce = produce;
  }

  get owesRecords(): boolean {
    return this.#arrived !== undefined;
  }

  /** Does not wait for a promise, so that a source which is still connecting can be stopped. */
  open(): void {
    const records = this.#produce();
    if (!isThenable(records)) return this.#iterate(records);
    this.#waiting = true;
    this.#producing = Promise.resolve(records).then((resolved) => this.#iterate(resolved));
    this.#producing.then(() => this.#onArrival(undefined), this.#onError);
  }

  poll(budget: number): number {
    if (this.#sync === undefined) return this.#pollAsync();
    const { attention } = this.#host.flow;
    let count = 0;
    for (let pulled = 0; pulled < budget && !this.done; pulled++) {
      count += this.#accept(this.#sync.next());
      if (attention[Attention.EndTurn] !== 0) break;
    }
    // Records were passed over, and there are more.
    if (count === 0) this.#host.flow.wake();
    return count;
  }

  /** A record that was taken from the iterator just before a stop is not lost. */
  end(): void {
    if (this.#arrived !== undefined) this.#pollAsync();
  }

  async close(): Promise<void> {
    this.#closed = true;
    if (this.done) return;
    if (!this.#waiting) return this.#leave();
    let timer: NodeJS.Timeout | undefined;
    const overdue = new Promise((resolve) => (timer = setTimeout(resolve, LEAVE_MS)));
    await Promise.race([this.#leave().catch(() => {}), overdue]);
    clearTimeout(timer);
  }

  /** A record has come. False passes over it. */
  protected admit(_record: unknown): boolean {
    return true;
  }

  protected exhausted(): void {}

  /** Whether the user's code is at work on the next record, between turns of the subtask. */
  protected get isWaiting(): boolean {
    return this.#waiting;
  }

  protected get isAsync(): boolean {
    return this.#sync === undefined;
  }

  #iterate(records: unknown): void {
    if (isAsyncIterable(records)) this.#async = asyncReader(records);
    else if (isIterable(records) && typeof records !== 'string')
      this.#sync = records[Symbol.iterator]();
    else
      throw new TypeError(`A source needs an iterable or an async iterable, not ${show(records)}.`);
  }

  async #leave(): Promise<void> {
    await this.#producing;
    await (this.#sync ?? this.#async)?.return?.();
  }

  #pollAsync(): number {
    const arrived = this.#arrived;
    if (arrived !== undefined) {
      this.#arrived = undefined;
      if (this.#accept(arrived) > 0) return 1;
      this.#host.flow.wake();
    } else if (!this.#waiting && !this.done) {
      this.#waiting = true;
      Promise.resolve(this.#async!.next()).then(this.#onArrival, this.#onError);
    }
    return 0;
  }

  readonly #onArrival = (result: IteratorResult<unknown> | undefined): void => {
    this.#waiting = false;
    this.#arrived = result;
    this.#host.flow.goOn();
  };

  /** Letting go of a stream fails the read that was under way, which is no fault of the job's. */
  readonly #onError = (error: unknown): void => {
    if (!this.#closed) this.#host.fail(error);
  };

  /** Returns how many records it pushed. */
  #accept(result: IteratorResult<unknown>): number {
    if (result.done) {
      this.exhausted();
      this.done = true;
      return 0;
    }
    if (!this.admit(result.value)) return 0;
    if (typeof result.value === 'object') refusePromise(result.value, 'The source');
    this.#host.out.push(result.value, NO_TIME);
    return 1;
  }
}
