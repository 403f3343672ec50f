import { crc32 } from 'node:zlib';
import { show } from '../core/errors.js';
import type { Key } from '../core/key.js';
import { keyGroupOf } from '../partitioning/key-groups.js';
import type { ClassTable } from '../records/classes.js';
import { pack, unpack } from '../records/packing.js';
import type { KeyedPart, SavedState } from './saved-state.js';
import { STORED } from './stored-value.js';
import { ListReader, ListWriter, type StoredList, ValueList } from './value-list.js';

/** A piece of one `SavedState` part. */
export interface Section {
  readonly part: string;
  readonly kind: SavedState['kind'];
  /** The key group, or the index of the subtask that saved it. */
  readonly owner: number;
  readonly bytes: Uint8Array;
  readonly checksum: number;
}

/** What one subtask of an operator contributes to a checkpoint. */
export interface OperatorSnapshot {
  readonly sections: Section[];
  readonly note: unknown;
  /** Its `end` has run, in this run or an earlier one, and must not run again. */
  readonly ended: boolean;
  /** No record has reached it, in this run or an earlier one. */
  readonly untouched: boolean;
}

/** What one subtask of an operator resumes from. */
export interface RestoredOperator {
  readonly sections: readonly Section[];
  /** When it was saved. */
  readonly parallelism: number;
  readonly finished: boolean;
  readonly untouched: boolean;
}

/** Keeps each serialised piece small, however much one key group holds. */
const SECTION_WORDS = 1 << 20;

/** Kept for the whole run, as each has compiled code for the shapes that it has met. */
const listWriters = new WeakMap<ClassTable, ListWriter>();

export function saveSections(
  parts: Iterable<[string, SavedState]>,
  maxParallelism: number,
  subtaskIndex: number,
  classes: ClassTable,
): Section[] {
  const sections: Section[] = [];
  for (const [part, state] of parts) {
    const add = (owner: number, value: unknown): void => {
      const bytes = pack(value, classes, `A checkpoint must save the ${part}, but state`, STORED);
      sections.push({ part, kind: state.kind, owner, bytes, checksum: crc32(bytes) });
    };
    if (state.kind === 'keyed') {
      if (!listWriters.has(classes)) listWriters.set(classes, new ListWriter(classes));
      saveByGroup(state, maxParallelism, listWriters.get(classes)!, add);
    } else {
      const value = state.save();
      if (value !== undefined) add(subtaskIndex, value);
    }
  }
  return sections;
}

/** A group's list is flat: key, entry, key, entry. */
function saveByGroup(
  state: KeyedPart,
  groupCount: number,
  writer: ListWriter,
  add: (group: number, list: StoredList) => void,
): void {
  const lists = Array.from<ValueList | undefined>({ length: groupCount });
  state.save((key, entry) => {
    const group = keyGroupOf(key, groupCount);
    const list = (lists[group] ??= new ValueList());
    writer.add(list, key);
    writer.add(list, entry);
    if (list.length < SECTION_WORDS) return;
    add(group, writer.finish(list));
    lists[group] = undefined;
  });
  lists.forEach((list, group) => list && add(group, writer.finish(list)));
}

export function restoreSections(
  parts: ReadonlyMap<string, SavedState>,
  { sections, parallelism }: RestoredOperator,
  classes: ClassTable,
): void {
  const largest = sections.reduce(
    (most, { kind, bytes }) => (kind === 'keyed' ? Math.max(most, bytes.length) : most),
    0,
  );
  const reader = new ListReader(classes, Math.ceil(largest / 4));
  const bySubtask = new Map<string, unknown[]>();
  for (const { part, kind, owner, bytes } of sections) {
    const state = parts.get(part);
    if (state?.kind !== kind) {
      throw new Error(
        `The checkpoint holds ${show(part)} for this operator, which now keeps no such state. ` +
          'Undo that edit to the job, or delete the checkpoint folder to start afresh.',
      );
    }
    const value = unpack(bytes, classes, STORED);
    if (state.kind === 'keyed') {
      const pairs = reader.read(value as StoredList);
      for (let i = 0; i < pairs.length; i += 2) state.restore(pairs[i] as Key, pairs[i + 1]);
    } else {
      if (!bySubtask.has(part)) bySubtask.set(part, Array.from({ length: parallelism }));
      bySubtask.get(part)![owner] = value;
    }
  }
  for (const [part, state] of parts) {
    if (state.kind === 'subtask' && bySubtask.has(part)) state.restore(bySubtask.get(part)!);
  }
}
