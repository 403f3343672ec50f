import { ChangeWatch } from '../records/change-watch.js';
import type { BroadcastStates } from './broadcast-states.js';
import { KeySlots } from './key-slots.js';
import { KeyTable } from './key-table.js';
import { KeyedStates } from './keyed-states.js';
import type { KeyedPart, SavedState } from './saved-state.js';
import { SubtaskStates } from './subtask-states.js';

/** Everything that one subtask of an operator keeps. Checkpoints and metrics see state only through this. */
export class OperatorState {
  /** What a checkpoint saves, by name. The names are part of the checkpoint format. */
  readonly parts = new Map<string, SavedState>();
  /** The current key. This and the next three serve the user's function. */
  readonly keys = new KeySlots();
  readonly keyed = new KeyedStates(this.keys);
  readonly subtask: SubtaskStates;
  broadcast: BroadcastStates | undefined = undefined;
  /** The operator may have had records in a run that this one resumes. */
  isResumed = false;
  /** Set by an operator that keeps what it emits, as a rolling total does. */
  holdsOutput = false;
  #searches = 0;

  constructor(subtaskIndex: number, parallelism: number) {
    this.subtask = new SubtaskStates(subtaskIndex, parallelism);
  }

  /** Roughly. It takes constant time. */
  get entryCount(): number {
    let count = 0;
    for (const part of this.parts.values()) count += part.size?.() ?? 0;
    return count;
  }

  /** Call it while the operator is created, as restoring comes next. */
  keep<Part extends SavedState>(name: string, part: Part): Part {
    this.parts.set(name, part);
    return part;
  }

  /** A table of plain data that checkpoints save. */
  table<V>(name: string): KeyTable<V> {
    const table = new KeyTable<V>();
    this.keep<KeyedPart>(name, {
      kind: 'keyed',
      save: (add) => table.each(add),
      restore: (key, value) => void table.add(key, value as V),
      size: () => table.size,
    });
    return table;
  }

  /**
   * Whether an emitted object that cannot be copied is also in the state. A search costs as much as
   * the state is large, so only the first such object is looked for, the second, the fourth and so on.
   */
  holds(object: object): boolean {
    if (this.holdsOutput) return true;
    if (!Number.isInteger(Math.log2(++this.#searches))) return false;
    const reached = new ChangeWatch<undefined>();
    this.keyed.save((_, entry) => reached.add(entry, undefined));
    reached.add([this.subtask.save(), this.broadcast?.save()], undefined);
    return reached.has(object);
  }
}
