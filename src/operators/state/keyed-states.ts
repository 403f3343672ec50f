import { show } from '../../core/errors.js';
import type { Key } from '../../core/key.js';
import type { KeyedPart } from '../saved-state.js';
import type { Column, StateKind } from './column.js';
import type { KeySlots } from './key-slots.js';
import { ListColumn } from './list-column.js';
import { MapColumn } from './map-column.js';
import type { StateOptions } from './types.js';
import { ValueColumn } from './value-column.js';
import { checkStateName } from './values.js';

const COLUMNS = { valueState: ValueColumn, listState: ListColumn, mapState: MapColumn };

/** The first form is for the commonest state, a value with no time to live. It saves twice as fast. */
type Entry =
  | { name: string; value: unknown }
  | {
      name: string;
      kind: StateKind;
      ttlMs: number;
      items: unknown[];
      deadlines: number[] | undefined;
    };

interface Named {
  readonly kind: StateKind;
  readonly ttlMs: number;
  readonly column: Column<unknown>;
  /** It came from a checkpoint, and the function has not asked for it yet. */
  restored: boolean;
}

/** An operator's keyed states, by name. */
export class KeyedStates implements KeyedPart {
  readonly kind = 'keyed';
  readonly #slots: KeySlots;
  readonly #named = new Map<string, Named>();

  constructor(slots: KeySlots) {
    this.#slots = slots;
  }

  /** Functions call this for every record. Once a state exists, its options may be left out. */
  column(kind: StateKind, name: string, options: StateOptions | undefined): Column<unknown> {
    const named = this.#named.get(name);
    if (named !== undefined && named.kind === kind && !named.restored) {
      if (options === undefined || options?.ttlMs === named.ttlMs) return named.column;
    }
    return this.#declare(kind, name, options);
  }

  save(add: (key: Key, entry: Entry) => void): void {
    for (const [name, { kind, ttlMs, column }] of this.#named) {
      const isPlain = kind === 'valueState' && ttlMs === 0;
      column.saveAll((slot, items, deadlines) =>
        add(
          this.#slots.keyAt(slot),
          isPlain ? { name, value: items[0] } : { name, kind, ttlMs, items, deadlines },
        ),
      );
    }
  }

  restore(key: Key, entry: unknown): void {
    const saved = entry as Entry;
    const { name, kind, ttlMs, items, deadlines } =
      'value' in saved
        ? {
            name: saved.name,
            kind: 'valueState' as const,
            ttlMs: 0,
            items: [saved.value],
            deadlines: undefined,
          }
        : saved;
    const { column } = this.#named.get(name) ?? this.#create(kind, name, ttlMs, true);
    this.#refill(column, key, items, (at) => deadlines?.[at] ?? Date.now() + ttlMs);
  }

  size(): number {
    return this.#slots.size * this.#named.size;
  }

  close(): void {
    for (const { column } of this.#named.values()) column.stopSweeping();
  }

  #declare(kind: StateKind, name: string, options: StateOptions | undefined): Column<unknown> {
    checkStateName(kind, name);
    const ttlMs = ttlOf(kind, options);
    const named = this.#named.get(name) ?? this.#create(kind, name, ttlMs, false);
    if (named.kind !== kind) {
      throw new Error(
        `The state ${show(name)} is a ${named.kind}${named.restored ? ' in the checkpoint' : ''}, ` +
          `so it cannot also be a ${kind}. Give each state a name of its own.`,
      );
    }
    if (ttlMs === named.ttlMs) {
      named.restored = false;
      return named.column;
    }
    if (named.restored) return this.#changeTtl(name, named, ttlMs);
    throw new Error(
      `The state ${show(name)} was first asked for with ${ttlText(named.ttlMs)}, and now with ` +
        `${ttlText(ttlMs)}. Give the same options each time.`,
    );
  }

  #create(kind: StateKind, name: string, ttlMs: number, restored: boolean): Named {
    const column = new COLUMNS[kind](this.#slots, ttlMs) as Column<unknown>;
    const named = { kind, ttlMs, column, restored };
    this.#named.set(name, named);
    return named;
  }

  /** The job was edited since its checkpoint. What had no deadline counts as written now. */
  #changeTtl(name: string, old: Named, ttlMs: number): Column<unknown> {
    const slots = this.#slots;
    const current = slots.key;
    const { column } = this.#create(old.kind, name, ttlMs, false);
    old.column.stopSweeping();
    old.column.saveAll((slot, items, deadlines) => {
      const key = slots.keyAt(slot);
      const writtenAt = (at: number): number =>
        deadlines ? deadlines[at] - old.ttlMs : Date.now();
      this.#refill(column, key, items, (at) => writtenAt(at) + ttlMs);
      slots.release(slot);
    });
    slots.select(current);
    return column;
  }

  #refill(
    column: Column<unknown>,
    key: Key,
    items: unknown[],
    deadlineOf: (at: number) => number,
  ): void {
    this.#slots.select(key);
    items.forEach((item, at) => column.restoreItem(item, deadlineOf(at)));
    this.#slots.select(undefined);
  }
}

const ttlText = (ttlMs: number): string => (ttlMs === 0 ? 'no ttlMs' : `ttlMs ${ttlMs}`);

/** 0 for none. */
function ttlOf(kind: StateKind, options: StateOptions | undefined): number {
  if (options === undefined) return 0;
  if (
    typeof options !== 'object' ||
    options === null ||
    Object.keys(options).some((name) => name !== 'ttlMs')
  ) {
    throw new TypeError(`ctx.${kind} takes { ttlMs } after the name, but got ${show(options)}.`);
  }
  const { ttlMs } = options;
  if (ttlMs === undefined) return 0;
  if (Number.isFinite(ttlMs) && ttlMs > 0) return ttlMs;
  throw new RangeError(`ctx.${kind}'s ttlMs must be a number above 0, but is ${show(ttlMs)}.`);
}
