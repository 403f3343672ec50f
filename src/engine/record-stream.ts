import { setImmediate } from 'node:timers/promises';
import type { Flow } from '../core/flow.js';
import type { Topology } from '../graph/topology.js';
import type { Host } from '../operators/host.js';
import type { Operator, OperatorDefinition } from '../operators/operator.js';
import type { JobHandle, JobRun } from './job-run.js';
import type { JobMetrics, JobResult } from './metrics.js';

/** The job waits once this many records are unread. */
const MOST_RECORDS = 1024;
/** Records may be large. One turn of the sink reads at most what its rings hold, so turns bound bytes. */
const MOST_TURNS = 16;

/** A running job, and the records of the stream that its build function returned. */
export interface JobStream<T> extends JobHandle, AsyncIterable<T> {}

const DONE: IteratorReturnResult<undefined> = Object.freeze({ done: true, value: undefined });

/** Has checkpoints save records that the caller has yet to get, and gives them to `push` on resuming. */
function keepUndelivered<T>(
  { state }: Host,
  records: () => readonly T[],
  push: (record: T) => void,
): void {
  state.keep('records', {
    kind: 'subtask',
    save: () => (records().length > 0 ? records() : undefined),
    restore(saved) {
      for (const list of saved as (T[] | undefined)[])
        for (const record of list ?? []) push(record);
    },
  });
}

/** The sink of `collect`. */
export function collector<T>(host: Host, records: T[]): Operator {
  const push = (record: unknown): void => void records.push(record as T);
  keepUndelivered(host, () => records, push);
  return { push };
}

/** Hands a job's records to the caller no faster than the caller takes them. */
export class RecordStream<T> implements JobStream<T> {
  readonly result: Promise<JobResult>;
  readonly #run: JobRun;
  /** Resolves, however the job ends. */
  readonly #over: Promise<void>;
  #arriving: T[] = [];
  #turns = 0;
  #reading: (T | undefined)[] = [];
  #position = 0;
  #flow: Flow | undefined;
  #waiting: PromiseLike<void> | undefined;
  #notify: (() => void) | undefined;
  /** Lets a barrier go on. */
  #caughtUp: (() => void) | undefined;
  /** The reader has been given a record, and has not asked for the next. */
  #inHand = false;
  #stopping = false;
  #ended = false;
  #left = false;

  constructor(launch: (receive: OperatorDefinition['create']) => JobRun, checkpointing: boolean) {
    this.#run = launch((host) => this.#sink(host, checkpointing));
    this.result = this.#run.result;
    const onEnd = (): void => {
      this.#ended = true;
      this.#notify?.();
    };
    this.#over = this.result.then(onEnd, onEnd);
  }

  get topology(): Topology {
    return this.#run.topology;
  }

  /** @internal */
  neededFiles(): Promise<string[]> {
    return this.#run.neededFiles();
  }

  metrics(): JobMetrics {
    return this.#run.metrics();
  }

  /** What is in flight is taken in without waiting, so this may be awaited inside the loop. */
  stop(): Promise<JobResult> {
    this.#stopping = true;
    this.#caughtUp?.();
    this.#flow?.wake();
    return this.#run.stop();
  }

  cancel(reason?: unknown): void {
    this.#run.cancel(reason);
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<T> {
    return {
      next: () => this.#next(),
      return: () => this.#leave(),
      [Symbol.asyncIterator]() {
        return this;
      },
    };
  }

  #sink(host: Host, checkpointing: boolean): Operator {
    const { flow } = host;
    this.#flow = flow;
    let seen = 0;
    keepUndelivered(
      host,
      () => [...(this.#reading.slice(this.#position) as T[]), ...this.#arriving],
      (record) => {
        this.#arriving.push(record);
        this.#notify?.();
      },
    );
    return {
      beforeBarrier: () => (checkpointing ? this.#untilRead() : undefined),
      push: (record) => {
        const count = this.#arriving.push(record as T);
        if (count === 1) this.#notify?.();
        else if (count === MOST_RECORDS && !this.#stopping) flow.hold();
      },
      resume: () => {
        const count = this.#arriving.length;
        if (count > 0 && count !== seen) this.#turns++;
        seen = count;
        if (!this.#stopping && (count >= MOST_RECORDS || this.#turns >= MOST_TURNS)) flow.hold();
      },
    };
  }

  /**
   * A record is dealt with once the reader asks for the next. A reader that stops the job may be
   * waiting for it to end, so then whatever stays unread goes into the checkpoint instead.
   */
  async #untilRead(): Promise<void> {
    if (!this.#stopping && (this.#inHand || this.#arriving.length > 0)) {
      await new Promise<void>((resolve) => (this.#caughtUp = resolve));
    }
    if (this.#stopping) await setImmediate();
  }

  #next(): Promise<IteratorResult<T>> {
    if (this.#waiting || this.#position === this.#reading.length || this.#run.isCancelled) {
      const step = this.#waiting ? this.#waiting.then(() => this.#wait()) : this.#wait();
      // Calls that overlap are answered in turn.
      const onAnswered = (): void => {
        if (this.#waiting === waiting) this.#waiting = undefined;
      };
      const waiting = (this.#waiting = step.then(onAnswered, onAnswered));
      return Promise.resolve(step);
    }
    return Promise.resolve(this.#take());
  }

  #take(): IteratorResult<T> {
    const value = this.#reading[this.#position] as T;
    this.#reading[this.#position++] = undefined;
    this.#inHand = true;
    return { done: false, value };
  }

  async #wait(): Promise<IteratorResult<T>> {
    while (!this.#left && !this.#run.isCancelled) {
      if (this.#position < this.#reading.length) return this.#take();
      if (this.#arriving.length > 0) this.#swap();
      else if (this.#ended) break;
      else {
        this.#inHand = false;
        this.#caughtUp?.();
        await new Promise<void>((resolve) => (this.#notify = resolve));
      }
    }
    await this.#over;
    if (this.#left) return DONE;
    this.#left = true;
    this.#run.throwIfCancelled();
    await this.result;
    return DONE;
  }

  #swap(): void {
    this.#reading = this.#arriving;
    this.#arriving = [];
    this.#position = this.#turns = 0;
    this.#flow!.wake();
  }

  async #leave(): Promise<IteratorResult<T>> {
    this.#left = true;
    this.#run.cancel();
    await this.#over;
    return DONE;
  }
}
