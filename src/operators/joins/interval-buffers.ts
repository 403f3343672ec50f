import type { Key } from '../../core/key.js';
import { KeyTable } from '../key-table.js';
import { Side } from '../operator.js';
import type { KeyedPart } from '../saved-state.js';
import { TimeQueue } from '../time/time-queue.js';
import { EMPTY, TimeTrees } from './time-trees.js';

type SavedEntry = [side: Side, time: number, stamp: number, record: unknown];

/** The records of an interval join that may still find a partner, by key and side. */
export class IntervalBuffers implements KeyedPart {
  readonly kind = 'keyed';
  readonly trees = new TimeTrees();
  readonly #keys = new KeyTable<number>();
  /** Two for each key's slot: the left tree, then the right. */
  readonly #roots: number[] = [];
  /** By side, the slot of each record's key. */
  readonly #expiries = [new TimeQueue<number>(), new TimeQueue<number>()];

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

  add(slot: number, side: Side, time: number, stamp: number, record: unknown): void {
    this.#roots[slot * 2 + side] = this.trees.add(this.rootOf(slot, side), time, stamp, record);
    this.#expiries[side].add(time, slot);
  }

  /** Frees a side's records that the watermark has passed by more than `reachMs`. */
  expire(side: Side, watermark: number, reachMs: number): void {
    const queue = this.#expiries[side];
    const roots = this.#roots;
    while (queue.size > 0 && watermark - queue.firstTime > reachMs) {
      const slot = queue.take();
      roots[slot * 2 + side] = this.trees.removeFirst(roots[slot * 2 + side]);
      if (roots[slot * 2] === EMPTY && roots[slot * 2 + 1] === EMPTY) this.#keys.delete(slot);
    }
  }

  save(add: (key: Key, entry: SavedEntry) => void): void {
    const { times, stamps, records } = this.trees;
    this.#keys.keys.forEach((key, slot) => {
      if (key === undefined) return;
      for (const side of [Side.Left, Side.Right]) {
        this.trees.each(this.rootOf(slot, side), 0, -Infinity, Infinity, (node) =>
          add(key, [side, times[node], stamps[node], records[node]]),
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
