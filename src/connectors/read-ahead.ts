import { clockMs } from '../core/clock.js';
import { Attention, NO_TIME } from '../core/flow.js';
import { refusePromise } from '../core/promises.js';
import type { Host } from '../operators/host.js';
import type { Source } from '../operators/operator.js';

const BATCH_RECORDS = 128;
/** Copying takes time, so this also keeps a batch of large records short. */
const BATCH_MS = 0.5;

/**
 * Reads an async iterator a small batch ahead, since a turn of the subtask's loop for each record
 * costs several times what the iterator does. Only for a source whose position is never saved.
 */
export class ReadAheadSource implements Source {
  readonly #host: Host;
  readonly #iterator: AsyncIterator<unknown>;
  #batch: unknown[] = [];
  #position = 0;
  #reading = false;
  #exhausted = false;
  #closed = false;

  constructor(host: Host, iterator: AsyncIterator<unknown>) {
    this.#host = host;
    this.#iterator = iterator;
  }

  get done(): boolean {
    return this.#exhausted && this.#batch.length === 0;
  }

  poll(budget: number): number {
    const { flow, out } = this.#host;
    const batch = this.#batch;
    let count = 0;
    while (count < budget && this.#position < batch.length) {
      out.push(batch[this.#position++], NO_TIME);
      count++;
      if (flow.attention[Attention.EndTurn] !== 0) break;
    }
    if (this.#position < batch.length) return count;
    this.#batch = [];
    this.#position = 0;
    if (!this.#reading && !this.#exhausted) void this.#read();
    return count;
  }

  /** What was taken from the iterator before a stop is not lost. */
  end(): void {
    this.#closed = true;
    for (const record of this.#batch.splice(this.#position)) this.#host.out.push(record, NO_TIME);
  }

  close(): unknown {
    this.#closed = true;
    // A generator that is waiting for its next record cannot return until that comes, if ever.
    return this.#exhausted || this.#reading ? undefined : this.#iterator.return?.();
  }

  async #read(): Promise<void> {
    const { flow, copy, fail } = this.#host;
    let deadline = Infinity;
    this.#reading = true;
    try {
      while (this.#batch.length < BATCH_RECORDS && clockMs() < deadline) {
        const { done, value } = await this.#iterator.next();
        if (done) this.#exhausted = true;
        if (done || this.#closed) break;
        if (typeof value === 'object') refusePromise(value, 'The source');
        // A copy, because the iterator may change its record to make the next one.
        if (this.#batch.push(copy(value)) > 1) continue;
        deadline = clockMs() + BATCH_MS;
        // The next record may be long in coming.
        setImmediate(() => flow.wake());
      }
    } catch (error) {
      // Letting go of a stream fails the read that was under way, which is no fault of the job's.
      if (!this.#closed) fail(error);
    }
    this.#reading = false;
    flow.wake();
  }
}
