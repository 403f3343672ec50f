import type { Key } from '../core/key.js';
import type { Context, Counter } from './context.js';
import type { Host } from './host.js';

/** The second argument of `mapAsync`'s function. Each attempt has its own. */
export interface AsyncContext extends Pick<Context, 'subtaskIndex' | 'parallelism' | 'counter'> {
  /** Aborted when this attempt times out, or the job is cancelled or fails. */
  readonly signal: AbortSignal;
  /** 1 for the first try at a record. */
  readonly attempt: number;
}

/** `AsyncContext`, with the key if `Ctx` has one. */
export type AsyncContextFor<Ctx> = AsyncContext & Pick<Ctx, keyof Ctx & 'key'>;

/** One call of the user's function. */
export class Attempt implements AsyncContext {
  readonly subtaskIndex: number;
  readonly parallelism: number;
  readonly counter: (name: string) => Counter;
  readonly attempt: number;
  readonly #key: Key | undefined;
  /** Made on demand: it costs more than all the rest of a call. */
  #controller: AbortController | undefined;

  constructor(host: Host, key: Key | undefined, attempt: number) {
    this.subtaskIndex = host.subtaskIndex;
    this.parallelism = host.parallelism;
    this.counter = host.counter;
    this.attempt = attempt;
    this.#key = key;
  }

  static abort(attempt: Attempt, reason: unknown): void {
    (attempt.#controller ??= new AbortController()).abort(reason);
  }

  get signal(): AbortSignal {
    return (this.#controller ??= new AbortController()).signal;
  }

  get key(): Key {
    if (this.#key !== undefined) return this.#key;
    throw new Error('There is no key. ctx.key needs keyBy() directly before mapAsync.');
  }
}
