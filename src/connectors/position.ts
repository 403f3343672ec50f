import { isDeepStrictEqual } from 'node:util';
import type { SavedValues, SubtaskStates } from '../state/subtask-states.js';

type Copy = <T>(value: T) => T;

interface Noted {
  value: unknown;
  /** How often it had been set. */
  writes: number;
}

/**
 * What a source's `subtaskState` held when it yielded its latest record. The function may since have
 * set it for a record that is yet to come, which a checkpoint must not count.
 */
export class Position {
  /** The names whose values the latest record changed. */
  readonly moved: string[] = [];
  readonly #states: SubtaskStates;
  readonly #noted = new Map<string, Noted>();

  constructor(states: SubtaskStates) {
    this.#states = states;
  }

  get names(): string[] {
    return [...this.#noted.keys()];
  }

  /** Notes the values as they are now. Those that have been set go through `copy`. */
  advance(copy: Copy): void {
    this.moved.length = 0;
    for (const [name, state] of this.#states.values) {
      let noted = this.#noted.get(name);
      if (noted === undefined) this.#noted.set(name, (noted = { value: undefined, writes: 0 }));
      const value = state.get();
      const isSet = state.writes !== noted.writes;
      if (isSet && isNew(noted.value, value)) this.moved.push(name);
      noted.value = isSet ? copy(value) : value;
      noted.writes = state.writes;
    }
  }

  save(): SavedValues | undefined {
    const filled = [...this.#noted].filter(([, { value }]) => value !== undefined);
    return filled.length === 0 ? undefined : filled.map(([name, { value }]) => [name, value]);
  }
}

/** An object that is set again, and was not copied, is taken to have been changed in place. */
function isNew(old: unknown, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return !Object.is(old, value);
  return old === value || !isDeepStrictEqual(old, value);
}
