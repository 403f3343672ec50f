/** Items by time, earliest first. Items with one time come out in no particular order. */
export class TimeQueue<Item> {
  /** A binary heap. */
  readonly #times: number[] = [];
  readonly #items: Item[] = [];

  get size(): number {
    return this.#times.length;
  }

  /** The earliest time, or Infinity. */
  get firstTime(): number {
    return this.#times.length > 0 ? this.#times[0] : Infinity;
  }

  /** The queue must not be empty. */
  get firstItem(): Item {
    return this.#items[0];
  }

  hasDue(time: number): boolean {
    return this.#times.length > 0 && this.#times[0] <= time;
  }

  add(time: number, item: Item): void {
    const times = this.#times;
    const items = this.#items;
    let at = times.length;
    for (let parent; at > 0 && times[(parent = (at - 1) >> 1)] > time; at = parent) {
      times[at] = times[parent];
      items[at] = items[parent];
    }
    times[at] = time;
    items[at] = item;
  }

  /** Removes the earliest item. The queue must not be empty. */
  take(): Item {
    const times = this.#times;
    const items = this.#items;
    const first = items[0];
    const time = times.pop()!;
    const item = items.pop()!;
    if (times.length === 0) return first;
    let at = 0;
    for (let child = 1; child < times.length; child = at * 2 + 1) {
      if (child + 1 < times.length && times[child + 1] < times[child]) child++;
      if (times[child] >= time) break;
      times[at] = times[child];
      items[at] = items[child];
      at = child;
    }
    times[at] = time;
    items[at] = item;
    return first;
  }
}
