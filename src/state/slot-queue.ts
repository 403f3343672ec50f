import { doubled } from '../core/numbers.js';
import { TimeQueue } from './time-queue.js';

const RECENT_BITS = 10;
const FIRST_LINKS = 64;
const NONE = -1;

const cellOf = (time: number): number => Math.imul(time | 0, 0x9e3779b1) >>> (32 - RECENT_BITS);

/**
 * Key slots by time, earliest first. Slots that share a time mostly share one linked list, and so
 * one place in the heap. A list begins with a header link, whose slot is the list's last link.
 */
export class SlotQueue {
  size = 0;
  #lists = new TimeQueue<number>();
  #slots = new Int32Array(FIRST_LINKS);
  #next = new Int32Array(FIRST_LINKS);
  #used = 0;
  #free = NONE;
  /** The lists that were added to lately. A time that has dropped out only gets a second list. */
  readonly #recentTimes = new Float64Array(1 << RECENT_BITS).fill(NaN);
  readonly #recentLists = new Int32Array(1 << RECENT_BITS);

  /** The earliest time, or Infinity. */
  get firstTime(): number {
    return this.#lists.firstTime;
  }

  hasDue(time: number): boolean {
    return this.#lists.hasDue(time);
  }

  add(time: number, slot: number): void {
    const cell = cellOf(time);
    if (this.#recentTimes[cell] !== time) {
      const header = this.#link(NONE);
      this.#slots[header] = header;
      this.#recentTimes[cell] = time;
      this.#recentLists[cell] = header;
      this.#lists.add(time, header);
    }
    const header = this.#recentLists[cell];
    const link = this.#link(slot);
    this.#next[this.#slots[header]] = link;
    this.#slots[header] = link;
    this.size++;
  }

  /** Removes a slot of the earliest time. The queue must not be empty. */
  take(): number {
    const header = this.#lists.firstItem;
    const link = this.#next[header];
    if ((this.#next[header] = this.#next[link]) === NONE) {
      const cell = cellOf(this.firstTime);
      if (this.#recentLists[cell] === header) this.#recentTimes[cell] = NaN;
      this.#unlink(this.#lists.take());
    }
    this.#unlink(link);
    this.size--;
    return this.#slots[link];
  }

  /** Keeps the room. */
  clear(): void {
    this.#lists = new TimeQueue();
    this.#recentTimes.fill(NaN);
    this.#free = NONE;
    this.#used = this.size = 0;
  }

  #link(slot: number): number {
    let link = this.#free;
    if (link !== NONE) this.#free = this.#next[link];
    else if ((link = this.#used++) === this.#next.length) {
      this.#slots = doubled(this.#slots);
      this.#next = doubled(this.#next);
    }
    this.#slots[link] = slot;
    this.#next[link] = NONE;
    return link;
  }

  #unlink(link: number): void {
    this.#next[link] = this.#free;
    this.#free = link;
  }
}
