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

interface Running {
  readonly attempt: Attempt;
  timer: NodeJS.Timeout | undefined;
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
  readonly #running: Running[] = [];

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
    const running: Running = { attempt, timer: undefined, place: this.#running.length };
    this.#running.push(running);
    const { timeoutMs } = this.#policy;
    if (timeoutMs !== undefined) this.#watch(request, running, this.#host.flow.now() + timeoutMs);
    void this.#answer(request, attempt).then(
      (result) => this.#leave(running) && this.#deliver(request, result),
      (error) => this.#leave(running) && this.#retry(request, attempt, error),
    );
  }

  abortAll(): void {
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

  #watch(request: R, running: Running, deadline: number): void {
    const check = (): void => {
      if (running.place === LEFT) return;
      if (this.#host.flow.now() < deadline) this.#watch(request, running, deadline);
      else this.#timeOut(request, running);
    };
    // Timers run before I/O does, and an answer may have been waiting while the thread was busy.
    running.timer = setTimeout(
      () => setImmediate(check),
      Math.max(1, deadline - this.#host.flow.now()),
    );
  }

  #timeOut(request: R, running: Running): void {
    const { attempt } = running;
    const { timeoutMs, retries } = this.#policy;
    const which = retries > 0 ? `, on attempt ${attempt.attempt} of ${retries + 1}` : '';
    const message = `The call timed out after ${timeoutMs} ms${which}. Raise mapAsync's timeoutMs or retries.`;
    const error = Object.assign(new Error(message), { name: 'TimeoutError', code: 'ETIMEDOUT' });
    this.#leave(running);
    Attempt.abort(attempt, error);
    this.#retry(request, attempt, error);
  }

  #retry(request: R, { attempt }: Attempt, error: unknown): void {
    if (attempt <= this.#policy.retries) return this.start(request, attempt + 1);
    this.#host.fail(error);
  }

  /** Returns whether the attempt was still running. */
  #leave(running: Running): boolean {
    if (running.place === LEFT) return false;
    clearTimeout(running.timer);
    const last = this.#running.pop()!;
    if (last !== running) this.#running[(last.place = running.place)] = last;
    running.place = LEFT;
    return true;
  }
}
