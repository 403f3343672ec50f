import type { Key } from '../../core/key.js';
import { KeyTable } from '../../state/key-table.js';
import { Side } from '../../core/flow.js';
import type { KeyedPart } from '../../state/saved-state.js';
import { SlotQueue } from '../../state/slot-queue.js';
import { EMPTY, TimeIndex } from '../../state/time-index.js';

type SavedEntry = [side: Side, time: number, watermark: number, record: unknown];

/** The records of an interval join that may still find a partner, by key and side. */
export class IntervalBuffers implements KeyedPart {
  readonly kind = 'keyed';
  readonly index = new TimeIndex<unknown>();
  /** By node of `index`: the record's `Time.watermark`. */
  readonly watermarks: number[] = [NaN];
  readonly #keys = new KeyTable<number>();
  /** Two for each key's slot: the left list, then the right. */
  readonly #roots: number[] = [];
  /** By side, the slot of each record's key. */
  readonly #expiries = [new SlotQueue(), new SlotQueue()];

  /** A record must then be added, or the key is never freed. */
  slotOf(key: Key): number {
    let slot = this.#keys.find(key);
    if (slot < 0) {
      slot = this.#keys.add(key, 0);
      this.#roots[slot * 2 + Side.Left] = EMPTY;
      this.#roots[slot * 2 + Side.Right] = EMPTY;
    }
    return slot;
  }

  rootOf(slot: number, side: Side): number {
    return this.#roots[slot * 2 + side];
  }

  add(slot: number, side: Side, time: number, watermark: number, record: unknown): void {
    const node = this.index.create(time, record);
    this.watermarks[node] = watermark;
    this.#roots[slot * 2 + side] = this.index.insert(this.rootOf(slot, side), node);
    this.#expiries[side].add(time, slot);
  }

  /** Frees a side's records that the watermark has passed by more than `reachMs`. */
  expire(side: Side, watermark: number, reachMs: number): void {
    const queue = this.#expiries[side];
    const roots = this.#roots;
    while (queue.size > 0 && watermark - queue.firstTime > reachMs) {
      const slot = queue.take();
      const root = roots[slot * 2 + side];
      roots[slot * 2 + side] = this.index.remove(root, this.index.firstFrom(root, -Infinity));
      if (roots[slot * 2] === EMPTY && roots[slot * 2 + 1] === EMPTY) this.#keys.delete(slot);
    }
  }

  save(add: (key: Key, entry: SavedEntry) => void): void {
    const { index, watermarks } = this;
    this.#keys.keys.forEach((key, slot) => {
      if (key === undefined) return;
      for (const side of [Side.Left, Side.Right]) {
        index.each(this.rootOf(slot, side), (node) =>
          add(key, [side, index.times[node], watermarks[node], index.items[node]]),
        );
      }
    });
  }

  restore(key: Key, entry: unknown): void {
    this.add(this.slotOf(key), ...(entry as SavedEntry));
  }

  size(): number {
    return this.#expiries[Side.Left].size + this.#expiries[Side.Right].size;
  }
}
