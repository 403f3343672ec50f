import type { Key } from '../core/key.js';
import type { KeySlots } from './key-slots.js';
import { reach } from './values.js';

export type StateKind = 'valueState' | 'listState' | 'mapState';

const SWEEPS_PER_TTL = 4;
const SHORTEST_SWEEP_GAP_MS = 10;
const LONGEST_SWEEP_GAP_MS = 3_600_000;
/** Spaces out the sweeps of a large column, so that they take a small share of the time. */
const SLOTS_PER_GAP_MS = 50_000;

/** One named state of all of a subtask's keys. `Cell` is what one key has in it. */
export abstract class Column<Cell> {
  abstract readonly kind: StateKind;
  /** 0 for none. */
  ttlMs: number;
  /** By slot; `undefined` for a key that has nothing here. */
  protected readonly cells: (Cell | undefined)[] = [];
  /** By slot, with a time to live: nothing in the cell expires before this. */
  protected readonly due: number[] = [];
  protected readonly slots: KeySlots;
  #filled = 0;
  #sweeper: NodeJS.Timeout | undefined = undefined;

  constructor(slots: KeySlots, ttlMs: number) {
    this.slots = slots;
    this.ttlMs = ttlMs;
  }

  clear(): void {
    if (this.read() !== undefined) this.empty(this.slots.find());
  }

  /** Gives each key's contents as plain data, with their deadlines if they have any. */
  saveAll(add: (slot: number, data: unknown[], deadlines: number[] | undefined) => void): void {
    this.cells.forEach((cell, slot) => {
      if (cell === undefined) return;
      add(slot, this.itemsOf(cell), this.ttlMs === 0 ? undefined : this.deadlinesOf(cell, slot));
    });
  }

  /** Takes back what `saveAll` gave under `oldTtlMs`. What had no deadline counts as written now. */
  restore(key: Key, items: unknown[], oldTtlMs: number, deadlines: number[] | undefined): void {
    const current = this.slots.key;
    this.slots.select(key);
    for (const [at, item] of items.entries()) {
      this.restoreItem(item, deadlines ? deadlines[at] - oldTtlMs + this.ttlMs : this.deadline());
    }
    this.slots.select(current);
  }

  /** In place, as the user's function may hold this object. */
  changeTtl(ttlMs: number): void {
    const all: Parameters<Column<Cell>['restore']>[] = [];
    this.saveAll((slot, items, deadlines) => {
      all.push([this.slots.keyAt(slot), items, this.ttlMs, deadlines]);
      this.empty(slot);
    });
    this.stopSweeping();
    this.ttlMs = ttlMs;
    for (const saved of all) this.restore(...saved);
  }

  stopSweeping(): void {
    clearTimeout(this.#sweeper);
    this.#sweeper = undefined;
  }

  /** Adds to the current key one of the items that `saveAll` gave. */
  protected abstract restoreItem(item: unknown, deadline: number): void;
  protected abstract itemsOf(cell: Cell): unknown[];
  protected abstract deadlinesOf(cell: Cell, slot: number): number[];
  /** Drops what has expired. Returns the earliest deadline left, or `undefined` if nothing is. */
  protected abstract trim(cell: Cell, now: number): number | undefined;

  /** The deadline of what is written now. */
  protected deadline(): number {
    return this.ttlMs === 0 ? 0 : Date.now() + this.ttlMs;
  }

  /** The current key's cell, with nothing expired in it. */
  protected read(): Cell | undefined {
    const slot = this.slots.find();
    if (slot < 0 || slot >= this.cells.length) return undefined;
    if (this.ttlMs !== 0) this.#expire(slot, Date.now());
    return this.cells[slot];
  }

  /** For a current key that has no cell. */
  protected fill(cell: Cell, deadline: number): Cell {
    const slot = this.slots.hold();
    reach(this.cells, slot, undefined);
    this.cells[slot] = cell;
    this.#filled++;
    if (this.ttlMs !== 0) {
      reach(this.due, slot, 0);
      this.due[slot] = deadline;
      this.#sweeper ??= this.#sweepLater();
    }
    return cell;
  }

  protected empty(slot: number): void {
    this.cells[slot] = undefined;
    this.#filled--;
    this.slots.release(slot);
  }

  #expire(slot: number, now: number): void {
    const cell = this.cells[slot];
    if (cell === undefined || this.due[slot] > now) return;
    const next = this.trim(cell, now);
    if (next === undefined) this.empty(slot);
    else this.due[slot] = next;
  }

  // A sweep meets each write only a few times before it expires, so writes need no queue.
  #sweepLater(): NodeJS.Timeout {
    const gapMs = Math.max(
      Math.min(this.ttlMs / SWEEPS_PER_TTL, LONGEST_SWEEP_GAP_MS),
      this.cells.length / SLOTS_PER_GAP_MS,
      SHORTEST_SWEEP_GAP_MS,
    );
    return setTimeout(() => {
      const now = Date.now();
      for (let slot = 0; slot < this.cells.length; slot++) this.#expire(slot, now);
      this.#sweeper = this.#filled > 0 ? this.#sweepLater() : undefined;
    }, gapMs).unref();
  }
}
