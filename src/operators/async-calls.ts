import type { Key } from '../core/key.js';
import { Attempt } from './async-attempt.js';
import type { Host } from './host.js';

export interface CallPolicy {
  readonly timeoutMs: number | undefined;
  readonly retries: number;
}

export interface Request {
  readonly input: unknown;
  readonly key: Key | undefined;
}

export type AsyncCall = (value: unknown, ctx: Attempt) => unknown;

interface Running<R> {
  readonly request: R;
  readonly attempt: Attempt;
  /** By `Flow.now`. */
  readonly deadline: number | undefined;
  /** Its index in the list of running attempts. Whatever it does once this is `LEFT` is ignored. */
  place: number;
}

const LEFT = -1;

/** Runs a user's async function, with timeouts and retries. A call that runs out of them fails the job. */
export class AsyncCalls<R extends Request> {
  readonly #host: Host;
  readonly #call: AsyncCall;
  readonly #policy: CallPolicy;
  readonly #onResult: (request: R, result: unknown) => void;
  /** Not a Map, which would be rebuilt each time it empties. */
  readonly #running: Running<R>[] = [];
  /** One for all attempts, due no later than the first deadline. A timer for each costs more than the call. */
  #timer: NodeJS.Timeout | undefined;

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
    host.signal.addEventListener('abort', () => this.abortAll());
  }

  get count(): number {
    return this.#running.length;
  }

  start(request: R, number = 1): void {
    const attempt = new Attempt(this.#host, request.key, number);
    const running = {
      request,
      attempt,
      deadline: this.#setDeadline(),
      place: this.#running.length,
    };
    this.#running.push(running);
    void this.#answer(request, attempt).then(
      (result) => this.#leave(running) && this.#deliver(request, result),
      (error) => this.#leave(running) && this.#retry(request, attempt, error),
    );
  }

  abortAll(): void {
    clearTimeout(this.#timer);
    for (const running of this.#running.slice()) {
      this.#leave(running);
      Attempt.abort(running.attempt, this.#host.signal.reason);
    }
  }

  #answer(request: R, attempt: Attempt): Promise<unknown> {
    try {
      return Promise.resolve(this.#call(request.input, attempt));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  #deliver(request: R, result: unknown): void {
    try {
      this.#onResult(request, result);
    } catch (error) {
      this.#host.fail(error);
    }
  }

  #setDeadline(): number | undefined {
    const { timeoutMs } = this.#policy;
    if (timeoutMs === undefined) return undefined;
    this.#timer ??= this.#checkIn(timeoutMs);
    return this.#host.flow.now() + timeoutMs;
  }

  /** Timers run before I/O does, and an answer may have been waiting while the thread was busy. */
  #checkIn(delayMs: number): NodeJS.Timeout {
    return setTimeout(() => setImmediate(() => this.#check()), Math.max(1, delayMs));
  }

  #check(): void {
    const now = this.#host.flow.now();
    for (const running of this.#running.filter(({ deadline }) => deadline! <= now)) {
      if (this.#leave(running)) this.#timeOut(running);
    }
    const first = this.#running.reduce(
      (least, { deadline }) => Math.min(least, deadline!),
      Infinity,
    );
    this.#timer = first === Infinity ? undefined : this.#checkIn(first - now);
  }

  #timeOut({ request, attempt }: Running<R>): void {
    const { timeoutMs, retries } = this.#policy;
    const which = retries > 0 ? `, on attempt ${attempt.attempt} of ${retries + 1}` : '';
    const message = `The call timed out after ${timeoutMs} ms${which}. Raise mapAsync's timeoutMs or retries.`;
    const error = Object.assign(new Error(message), { name: 'TimeoutError', code: 'ETIMEDOUT' });
    Attempt.abort(attempt, error);
    this.#retry(request, attempt, error);
  }

  #retry(request: R, { attempt }: Attempt, error: unknown): void {
    if (attempt <= this.#policy.retries) return this.start(request, attempt + 1);
    this.#host.fail(error);
  }

  /** Returns whether the attempt was still running. */
  #leave(running: Running<R>): boolean {
    if (running.place === LEFT) return false;
    const last = this.#running.pop()!;
    if (last !== running) this.#running[(last.place = running.place)] = last;
    running.place = LEFT;
    return true;
  }
}
