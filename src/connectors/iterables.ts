import { checkFunction, checkOptions } from '../core/checks.js';
import { PlanError, show } from '../core/errors.js';
import { Attention } from '../core/flow.js';
import { refusePromise } from '../core/promises.js';
import type { Context } from '../operators/context.js';
import type { Host, Source, SourceDefinition } from '../operators/operator.js';

export type AnyIterable<T> = Iterable<T> | AsyncIterable<T>;

export interface BoundedOption {
  /** Whether the source is known to end. */
  readonly bounded?: boolean;
}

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
    while (count < budget && this.#accept(this.#sync.next())) {
      count++;
      if (attention[Attention.Return] !== 0) break;
    }
    return count;
  }

  /** A record that was taken from the iterator just before a stop is not lost. */
  end(): void {
    if (this.#arrived !== undefined) this.#pollAsync();
  }

  close(): unknown {
    this.#closed = true;
    if (this.done) return undefined;
    const closing = Promise.resolve((this.#sync ?? this.#async)?.return?.());
    // A generator that is waiting for its next record cannot return until that comes, if ever.
    return this.#waiting ? void closing.catch(() => {}) : closing;
  }

  #pollAsync(): number {
    const arrived = this.#arrived;
    if (arrived !== undefined) {
      this.#arrived = undefined;
      return this.#accept(arrived) ? 1 : 0;
    }
    if (!this.#waiting) {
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

  #accept(step: IteratorResult<unknown>): boolean {
    if (step.done) {
      this.done = true;
      return false;
    }
    if (typeof step.value === 'object') refusePromise(step.value, 'The source');
    this.#host.out.push(step.value);
    return true;
  }
}

export function collectionSource(values: Iterable<unknown>): SourceDefinition {
  if (!isIterable(values) || typeof values === 'string') {
    throw new PlanError(
      `fromCollection takes an array or another iterable, but got ${show(values)}. ` +
        'Use fromElements for single values, and fromSource for an async iterable.',
    );
  }
  return {
    name: 'Collection Source',
    subtasks: 'one',
    bounded: true,
    keepsOutput: true,
    create: (host) => new IteratorSource(host, () => values),
  };
}

export function functionSource(
  produce: (ctx: Context) => unknown,
  options: BoundedOption,
): SourceDefinition {
  checkFunction("fromSource's first argument", produce);
  checkOptions('fromSource', options, ['bounded']);
  return {
    name: 'Custom Source',
    subtasks: 'one-by-default',
    bounded: options.bounded,
    keepsOutput: true,
    create(host) {
      host.context.keepUserState();
      return new IteratorSource(host, () => produce(host.context));
    },
  };
}
