import { PlanError, show } from '../core/errors.js';
import type { SourceDefinition } from '../operators/operator.js';
import {
  type AnyIterable,
  asyncReader,
  isAsyncIterable,
  isIterable,
  isWebStream,
} from './iteration.js';
import { ReadAheadSource } from './read-ahead.js';
import { CountingSource, countingCoordinator } from './replay.js';
import { cannotReplay } from './resuming.js';

/** What `options.inputs` takes. The DOM's types do not call a web stream iterable. */
export type JobInput<T = unknown> =
  AnyIterable<T> | { getReader(): { read(): Promise<{ done: boolean; value?: T }> } };

/** One of `options.inputs`. Threads other than the caller's know only whether it is sync. */
export interface InputView {
  readonly isSync: boolean;
  /** Present for an array, the only input that can be replayed. */
  readonly length?: number | undefined;
  readonly records?: AnyIterable<unknown> | undefined;
}

const ignore = (): void => {};

/** An iterable or stream of the caller's, which a job reads and, in the end, lets go of. */
export class CallerInput implements InputView {
  readonly isSync: boolean;
  readonly length: number | undefined;
  records: AnyIterable<unknown> | undefined;
  readonly #given: AnyIterable<unknown>;
  #abort: () => unknown = ignore;

  constructor(name: string, given: unknown) {
    if (typeof given === 'string' || !(isIterable(given) || isAsyncIterable(given))) {
      throw new PlanError(
        `The input ${show(name)} must be an array, an iterable, an async iterable or a stream, but is ${show(given)}.`,
      );
    }
    if (isWebStream(given) && given.locked) {
      throw new PlanError(`The input ${show(name)} is a stream that already has a reader.`);
    }
    this.#given = given;
    this.isSync = !isAsyncIterable(given);
    this.length = Array.isArray(given) ? given.length : undefined;
  }

  /** Called as the job starts: events and errors that come while its threads load must not be lost. */
  claim(): void {
    const given = this.#given;
    if (!isAsyncIterable(given)) {
      this.records = given;
      // A generator may hold a resource before it is first read, or if it never is.
      this.#abort = () => (given as Partial<Iterator<unknown>>).return?.();
      return;
    }
    const reader = asyncReader(given);
    this.#abort = reader.return;
    this.records = { [Symbol.asyncIterator]: () => reader as AsyncIterator<unknown> };
  }

  /** Called however the job ends. Does not wait, as an input that is stuck may never answer. */
  release(): void {
    new Promise((resolve) => resolve(this.#abort())).catch(ignore);
  }
}

/** `input` is missing only in a graph that is planned and not run. */
export function inputSource(
  name: string,
  input: InputView | undefined,
  bounded: boolean | undefined,
): SourceDefinition {
  return {
    name: `Input ${name}`,
    subtasks: 'one',
    bounded: bounded ?? (input?.isSync === false ? undefined : true),
    keepsOutput: true,
    async coordinate(setup) {
      if (setup.checkpointing && input?.length === undefined) {
        throw cannotReplay(`The input ${show(name)}`, 'Give an array, read a file, use fromSource');
      }
      return countingCoordinator(setup, `an input of ${input?.length} records`, input?.length);
    },
    create(host) {
      const records = input!.records;
      return isAsyncIterable(records)
        ? new ReadAheadSource(host, records[Symbol.asyncIterator]())
        : new CountingSource(host, records, host.shared as number);
    },
  };
}
