import type { Key } from '../core/key.js';
import { Attempt } from './async-attempt.js';
import type { Host } from './operator.js';

export interface CallPolicy {
  readonly timeoutMs: number | undefined;
  readonly retries: number;
}

export interface Request {
  readonly input: unknown;
  readonly key: Key | undefined;
}

export type AsyncCall = (value: unknown, ctx: Attempt) => unknown;

/** Runs a user's async function, with timeouts and retries. A call that runs out of them fails the job. */
export class AsyncCalls<R extends Request> {
  readonly #host: Host;
  readonly #call: AsyncCall;
  readonly #policy: CallPolicy;
  readonly #onResult: (request: R, result: unknown) => void;
  /** With their timers. Whatever an attempt does once it has left this map is ignored. */
  readonly #running = new Map<Attempt, NodeJS.Timeout | undefined>();
  #excusedMs = 0;

  constructor(
    host: Host,
    call: AsyncCall,
    policy: CallPolicy,
    onResult: (request: R, result: unknown) => void,
  ) {
    this.#host = host;
    this.#call = call;
    this.#policy = policy;
    this.#onResult = onResult;
    host.context.signal.addEventListener('abort', () => this.abortAll());
  }

  get count(): number {
    return this.#running.size;
  }

  start(request: R, number = 1): void {
    const attempt = new Attempt(this.#host.context, request.key, number);
    this.#running.set(attempt, undefined);
    const { timeoutMs } = this.#policy;
    if (timeoutMs !== undefined) this.#watch(request, attempt, this.#now() + timeoutMs);
    new Promise((resolve) => resolve(this.#call(request.input, attempt)))
      .then(
        (result) => this.#leave(attempt) && this.#onResult(request, result),
        (error) => this.#leave(attempt) && this.#retry(request, attempt, error),
      )
      .catch(this.#host.fail);
  }

  /** Does `work` with the clock of the timeouts stopped. */
  excusing(work: () => void): void {
    if (this.#policy.timeoutMs === undefined) return work();
    const before = this.#now();
    work();
    this.#excusedMs += this.#now() - before;
  }

  abortAll(): void {
    for (const attempt of this.#running.keys()) {
      this.#leave(attempt);
      Attempt.abort(attempt, this.#host.context.signal.reason);
    }
  }

  /** Leaves out the time in which backpressure kept the thread from hearing any answer. */
  #now(): number {
    return performance.now() - this.#host.flow.blockedMs - this.#excusedMs;
  }

  #watch(request: R, attempt: Attempt, deadline: number): void {
    const check = (): void => {
      if (!this.#running.has(attempt)) return;
      if (this.#now() < deadline) this.#watch(request, attempt, deadline);
      else this.#timeOut(request, attempt);
    };
    // Timers run before I/O does, and an answer may have been waiting while the thread was busy.
    const timer = setTimeout(() => setImmediate(check), Math.max(1, deadline - this.#now()));
    this.#running.set(attempt, timer);
  }

  #timeOut(request: R, attempt: Attempt): void {
    const { timeoutMs, retries } = this.#policy;
    const which = retries > 0 ? `, on attempt ${attempt.attempt} of ${retries + 1}` : '';
    const message = `The call timed out after ${timeoutMs} ms${which}. Raise mapAsync's timeoutMs or retries.`;
    const error = Object.assign(new Error(message), { name: 'TimeoutError', code: 'ETIMEDOUT' });
    this.#leave(attempt);
    Attempt.abort(attempt, error);
    this.#retry(request, attempt, error);
  }

  #retry(request: R, { attempt }: Attempt, error: unknown): void {
    if (attempt <= this.#policy.retries) return this.start(request, attempt + 1);
    this.#host.fail(error);
  }

  /** Returns whether the attempt was still running. */
  #leave(attempt: Attempt): boolean {
    clearTimeout(this.#running.get(attempt));
    return this.#running.delete(attempt);
  }
}
