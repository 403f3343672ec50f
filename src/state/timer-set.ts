import { show } from '../core/errors.js';
import type { Key } from '../core/key.js';
import type { KeyedPart } from './saved-state.js';
import type { KeySlots } from './key-slots.js';
import { SlotQueue } from './slot-queue.js';
import type { Timers } from './types.js';
import { reach } from './values.js';

/** How many deleted timers even a small queue may hold. */
const SPARE_DELETED = 4096;
/** How many of a key's times are kept without an object. Two cover a timer and its successor. */
const INLINE = 2;

/** All keys' timers of one time domain. A deleted timer stays in the queue, and is passed over. */
export class TimerSet implements Timers, KeyedPart {
  readonly kind = 'keyed';
  readonly #slots: KeySlots;
  readonly #onEarliest: (() => void) | undefined;
  readonly #queue = new SlotQueue();
  /** `INLINE` times for each slot; NaN where there is none. */
  readonly #times: number[] = [];
  /** By slot, the times that found no room there. */
  readonly #more: (Set<number> | undefined)[] = [];
  #count = 0;

  /** `onEarliest` is called when a new timer comes before all the others. */
  constructor(slots: KeySlots, onEarliest?: () => void) {
    this.#slots = slots;
    this.#onEarliest = onEarliest;
  }

  /** No timer comes before this. */
  get firstTime(): number {
    return this.#queue.firstTime;
  }

  /** Deleted timers included. */
  get queued(): number {
    return this.#queue.size;
  }

  register(time: number): void {
    if (typeof time !== 'number' || time !== time) throw badTime(time);
    if (!this.#has(this.#slots.find(), time)) this.#add(time);
  }

  delete(time: number): void {
    if (typeof time !== 'number' || time !== time) throw badTime(time);
    const slot = this.#slots.find();
    if (!this.#remove(slot, time)) return;
    this.#slots.release(slot);
    // The walk over all slots must be paid for by as many deletions.
    const deleted = this.#queue.size - this.#count;
    if (deleted > 2 * (this.#count + this.#times.length) + SPARE_DELETED) this.#rebuildQueue();
  }

  hasDue(time: number): boolean {
    return this.#queue.hasDue(time);
  }

  /** Removes what is queued for `firstTime`. Returns a slot to release, or -1 if it was deleted. */
  take(): number {
    const time = this.#queue.firstTime;
    const slot = this.#queue.take();
    return this.#remove(slot, time) ? slot : -1;
  }

  save(add: (key: Key, time: number) => void): void {
    this.#forEach((time, slot) => add(this.#slots.keyAt(slot), time));
  }

  restore(key: Key, time: unknown): void {
    this.#slots.select(key);
    this.register(time as number);
    this.#slots.select(undefined);
  }

  size(): number {
    return this.#count;
  }

  #has(slot: number, time: number): boolean {
    const times = this.#times;
    const at = slot * INLINE;
    if (slot < 0 || at >= times.length) return false;
    return times[at] === time || times[at + 1] === time || this.#moreOf(slot)?.has(time) === true;
  }

  #moreOf(slot: number): Set<number> | undefined {
    return slot < this.#more.length ? this.#more[slot] : undefined;
  }

  #add(time: number): void {
    const times = this.#times;
    const slot = this.#slots.hold();
    const at = slot * INLINE;
    while (times.length < at + INLINE) times.push(NaN);
    if (Number.isNaN(times[at])) times[at] = time;
    else if (Number.isNaN(times[at + 1])) times[at + 1] = time;
    else {
      reach(this.#more, slot, undefined);
      (this.#more[slot] ??= new Set()).add(time);
    }
    const isEarliest = time < this.#queue.firstTime;
    this.#queue.add(time, slot);
    this.#count++;
    if (isEarliest) this.#onEarliest?.();
  }

  #remove(slot: number, time: number): boolean {
    const times = this.#times;
    const at = slot * INLINE;
    if (slot < 0 || at >= times.length) return false;
    if (times[at] === time) times[at] = NaN;
    else if (times[at + 1] === time) times[at + 1] = NaN;
    else {
      const more = this.#moreOf(slot);
      if (more === undefined || !more.delete(time)) return false;
      if (more.size === 0) this.#more[slot] = undefined;
    }
    this.#count--;
    return true;
  }

  #forEach(visit: (time: number, slot: number) => void): void {
    const times = this.#times;
    for (let at = 0; at < times.length; at++) {
      if (!Number.isNaN(times[at])) visit(times[at], (at / INLINE) | 0);
    }
    this.#more.forEach((more, slot) => more?.forEach((time) => visit(time, slot)));
  }

  #rebuildQueue(): void {
    const queue = this.#queue;
    queue.clear();
    this.#forEach((time, slot) => queue.add(time, slot));
  }
}

function badTime(time: unknown): TypeError {
  const hint =
    time instanceof Date ? 'Call getTime().' : 'ctx.timestamp needs assignTimestamps() upstream.';
  return new TypeError(
    `A timer's time must be a number of milliseconds, but is ${show(time)}. ${hint}`,
  );
}
