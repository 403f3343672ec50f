import { show } from '../core/errors.js';
import type { Counter } from '../operators/context.js';

const MAX_COUNTERS = 4096;
const NAME_BYTES = MAX_COUNTERS * 64;
const HEADER_BYTES = 128;

/** Pages that are never written cost no memory. */
export const COUNTER_BYTES = HEADER_BYTES + MAX_COUNTERS * 8 + NAME_BYTES;

/** One subtask's counters in shared memory. The subtask writes; any thread may read. */
export class CounterTable {
  /** How many bytes of `#names` are in use. */
  readonly #used: Int32Array;
  readonly #values: Float64Array;
  /** JSON strings, each followed by a comma. */
  readonly #names: Buffer;
  readonly #counters = new Map<string, Counter>();

  constructor(buffer: SharedArrayBuffer, offset: number) {
    this.#used = new Int32Array(buffer, offset, 1);
    this.#values = new Float64Array(buffer, offset + HEADER_BYTES, MAX_COUNTERS);
    this.#names = Buffer.from(buffer, offset + HEADER_BYTES + MAX_COUNTERS * 8, NAME_BYTES);
  }

  readonly counter = (name: string): Counter => this.#counters.get(name) ?? this.#create(name);

  entries(): [string, number][] {
    const list = this.#names.toString('utf8', 0, Atomics.load(this.#used, 0));
    const names = JSON.parse(`[${list.slice(0, -1)}]`) as string[];
    return names.map((name, index) => [name, this.#values[index]]);
  }

  #create(name: string): Counter {
    if (typeof name !== 'string') throw new TypeError(`A counter needs a name, not ${show(name)}.`);
    const entry = Buffer.from(`${JSON.stringify(name)},`);
    const index = this.#counters.size;
    if (index === MAX_COUNTERS || this.#used[0] + entry.length > NAME_BYTES) {
      throw new RangeError(
        `A subtask may have ${MAX_COUNTERS} counters, with ${NAME_BYTES / 1024} KB of names in all. ` +
          'To count by a value in the data, use keyBy(...).window(untilEnd()).count().',
      );
    }
    Atomics.add(this.#used, 0, entry.copy(this.#names, this.#used[0]));
    const values = this.#values;
    const counter: Counter = {
      add(amount = 1) {
        if (typeof amount !== 'number' || Number.isNaN(amount)) {
          throw new TypeError(`Counter ${show(name)} can only add numbers, not ${show(amount)}.`);
        }
        values[index] += amount;
      },
    };
    this.#counters.set(name, counter);
    return counter;
  }
}
