import { show } from '../core/errors.js';
import type { SubtaskPart } from './saved-state.js';
import type { ValueState } from './types.js';
import { checkStateName, stored } from './values.js';

export type SavedValues = [name: string, value: unknown][];

class SubtaskValue implements ValueState<unknown> {
  /** How often it has been set. */
  writes = 0;
  #value: unknown = undefined;

  get(): unknown {
    return this.#value;
  }

  set(value: unknown): void {
    this.#value = stored(value);
    this.writes++;
  }

  clear(): void {
    this.set(undefined);
  }
}

/** The values that belong to one subtask of an operator, by name. */
export class SubtaskStates implements SubtaskPart {
  readonly kind = 'subtask';
  readonly values = new Map<string, SubtaskValue>();
  /** The user's function has asked for one. */
  isUsed = false;
  /** `end` has emitted what they held. Should a resumed run bring more records, it must not do so again. */
  spent = false;
  readonly #subtaskIndex: number;
  readonly #parallelism: number;

  constructor(subtaskIndex: number, parallelism: number) {
    this.#subtaskIndex = subtaskIndex;
    this.#parallelism = parallelism;
  }

  ask(name: string): ValueState<unknown> {
    this.isUsed = true;
    return this.#value(name);
  }

  #value(name: string): ValueState<unknown> {
    let value = this.values.get(name);
    if (value === undefined) {
      checkStateName('subtaskState', name);
      this.values.set(name, (value = new SubtaskValue()));
    }
    return value;
  }

  save(): SavedValues | undefined {
    const saved: SavedValues = [...this.values].map(([name, value]) => [name, value.get()]);
    const filled = saved.filter(([, value]) => value !== undefined);
    return filled.length === 0 || this.spent ? undefined : filled;
  }

  restore(all: readonly unknown[]): void {
    const saved = all as readonly (SavedValues | undefined)[];
    const some = saved.find((values) => values !== undefined);
    if (some !== undefined && saved.length !== this.#parallelism) {
      throw new Error(
        `The checkpoint holds the subtaskState ${show(some[0][0])} of ${saved.length} subtasks, ` +
          `which cannot be shared out among ${this.#parallelism}. ` +
          `Call setParallelism(${saved.length}) on this operator.`,
      );
    }
    for (const [name, value] of saved[this.#subtaskIndex] ?? []) this.#value(name).set(value);
  }
}
