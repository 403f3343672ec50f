import { show } from '../core/errors.js';
import type { Key } from '../core/key.js';
import { ByName } from './by-name.js';
import type { KeyedPart } from './saved-state.js';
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
  readonly column: Column<unknown>;
  /** Its time to live is settled for this run. Until then it has the checkpoint's, or none. */
  declared: boolean;
  readonly restored: boolean;
}

/** An operator's keyed states, by name. */
export class KeyedStates implements KeyedPart {
  readonly kind = 'keyed';
  readonly #slots: KeySlots;
  readonly #named = new ByName<Named>();

  constructor(slots: KeySlots) {
    this.#slots = slots;
  }

  /**
   * Functions call this for every record. A call for a key that leaves the options out takes the state
   * as it is: which call comes first, above all after a resume, depends on the records and timers.
   */
  column(kind: StateKind, name: string, options: StateOptions | undefined): Column<unknown> {
    const named = this.#named.get(name);
    if (named !== undefined && named.column.kind === kind) {
      const { column, declared } = named;
      if (
        options === undefined
          ? declared || this.#hasKey
          : declared && options?.ttlMs === column.ttlMs
      )
        return column;
    }
    return this.#declare(kind, name, options);
  }

  save(add: (key: Key, entry: Entry) => void): void {
    for (const [name, { column }] of this.#named) {
      const { kind, ttlMs } = column;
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
    column.restore(key, items, ttlMs, deadlines);
  }

  size(): number {
    return this.#slots.size * this.#named.size;
  }

  close(): void {
    for (const { column } of this.#named.values()) column.stopSweeping();
  }

  get #hasKey(): boolean {
    return this.#slots.key !== undefined;
  }

  #declare(kind: StateKind, name: string, options: StateOptions | undefined): Column<unknown> {
    checkStateName(kind, name);
    const ttlMs = ttlOf(kind, options);
    const named = this.#named.get(name) ?? this.#create(kind, name, ttlMs, false);
    const { column, declared, restored } = named;
    if (column.kind !== kind) {
      throw new Error(
        `The state ${show(name)} is a ${column.kind}${restored ? ' in the checkpoint' : ''}, ` +
          `so it cannot also be a ${kind}. Give each state a name of its own.`,
      );
    }
    if (declared && ttlMs !== column.ttlMs) {
      throw new Error(
        `The state ${show(name)} was first asked for with ${ttlText(column.ttlMs)}, and now with ` +
          `${ttlText(ttlMs)}. Give the same options each time.`,
      );
    }
    if (ttlMs !== column.ttlMs) column.changeTtl(ttlMs);
    named.declared = options !== undefined || !this.#hasKey;
    return column;
  }

  #create(kind: StateKind, name: string, ttlMs: number, restored: boolean): Named {
    const column = new COLUMNS[kind](this.#slots, ttlMs) as Column<unknown>;
    const named = { column, declared: false, restored };
    this.#named.set(name, named);
    return named;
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
