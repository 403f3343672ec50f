import type { ClassTable } from '../records/classes.js';
import {
  type OperatorSnapshot,
  type RestoredOperator,
  restoreSections,
  saveSections,
} from '../state/sections.js';
import type { Hosted } from './hosted.js';

/** Restores the state of a chain's operators, and saves it for checkpoints. */
export class Snapshots {
  readonly #operators: readonly Hosted[];
  readonly #classes: ClassTable;
  readonly #restored: ReadonlyMap<number, RestoredOperator> | undefined;
  readonly #hadRecords: () => boolean;

  constructor(
    operators: readonly Hosted[],
    classes: ClassTable,
    restored: ReadonlyMap<number, RestoredOperator> | undefined,
    hadRecords: () => boolean,
  ) {
    this.#operators = operators;
    this.#classes = classes;
    this.#restored = restored;
    this.#hadRecords = hadRecords;
  }

  restore(): void {
    for (const hosted of this.#operators) {
      const restored = this.#restoredOf(hosted);
      if (!restored) continue;
      const { state, fail } = hosted.host;
      state.isResumed = !restored.untouched;
      try {
        restoreSections(state.parts, restored, this.#classes);
      } catch (error) {
        throw fail(error);
      }
    }
  }

  /** Whether the operator ended in an earlier run, and this one has brought it no records since. */
  hasEnded(hosted: Hosted): boolean {
    return this.#restoredOf(hosted)?.finished === true && !this.#hadRecords();
  }

  /** A record that an operator still held would be in no state, and yet be counted as read. */
  assertDrained(): void {
    for (const { operator, host } of this.#operators) {
      if ((!operator.pending?.() && !operator.unsavedEntries?.()) || host.out.isClosed()) continue;
      throw host.fail(
        new Error(
          'It was given a record while a checkpoint was being taken, which a resumed job would lose. ' +
            'Emit only during a call of your function, and use ctx.clockTimers for what must wait.',
        ),
      );
    }
  }

  /** By node id. */
  save(finished: boolean): Map<number, OperatorSnapshot> {
    const snapshots = new Map<number, OperatorSnapshot>();
    for (const hosted of this.#operators) {
      const { operator, host, node } = hosted;
      if (node === undefined) continue;
      // All the subtasks of a keyed operator finish together, so no record for their keys can follow.
      const parts = [...host.state.parts].filter(([, { kind }]) => !finished || kind === 'subtask');
      try {
        snapshots.set(node.node.id, {
          sections: saveSections(parts, node.maxParallelism, host.subtaskIndex, this.#classes),
          note: operator.note?.(),
          ended: finished || this.hasEnded(hosted),
          untouched: !this.#hadRecords() && !host.state.isResumed,
        });
      } catch (error) {
        throw host.fail(error);
      }
    }
    return snapshots;
  }

  #restoredOf({ node }: Hosted): RestoredOperator | undefined {
    return node && this.#restored?.get(node.node.id);
  }
}
