const enum Link {
  Earlier,
  Later,
  Rank,
  Words,
}

/** The root of a tree with no records. */
export const EMPTY = 0;

/**
 * Any number of lists of records, each sorted by time and known by its root. They are treaps in
 * shared arrays, so a list costs no object, and adding takes logarithmic time in any order.
 */
export class TimeTrees {
  /** By node. */
  readonly times: number[] = [NaN];
  readonly stamps: number[] = [NaN];
  readonly records: unknown[] = [undefined];
  #links = new Int32Array(64 * Link.Words);
  /** Free nodes are chained through `Link.Later`. */
  #free = 0;

  /** Returns the new root. Records with one time stay in the order they were added. */
  add(root: number, time: number, stamp: number, record: unknown): number {
    const node = this.#newNode();
    const { times } = this;
    const links = this.#links;
    times[node] = time;
    this.stamps[node] = stamp;
    this.records[node] = record;
    const rank = (links[node * Link.Words + Link.Rank] = (Math.random() * 2 ** 30) | 0);

    // Node 0 holds no record, so its first link can stand for the root.
    links[0] = root;
    let link = 0;
    let at = root;
    while (at !== 0 && links[at * Link.Words + Link.Rank] >= rank) {
      link = at * Link.Words + (time < times[at] ? Link.Earlier : Link.Later);
      at = links[link];
    }
    links[link] = node;

    // What hung there is split by time, to hang on either side of the new node.
    let earlier = node * Link.Words + Link.Earlier;
    let later = node * Link.Words + Link.Later;
    while (at !== 0) {
      if (time < times[at]) {
        links[later] = at;
        at = links[(later = at * Link.Words + Link.Earlier)];
      } else {
        links[earlier] = at;
        at = links[(earlier = at * Link.Words + Link.Later)];
      }
    }
    links[earlier] = links[later] = 0;
    return links[0];
  }

  /** Returns the new root. The tree must not be empty. */
  removeFirst(root: number): number {
    const links = this.#links;
    links[0] = root;
    let link = 0;
    let first = root;
    while (links[first * Link.Words + Link.Earlier] !== 0) {
      first = links[(link = first * Link.Words + Link.Earlier)];
    }
    links[link] = links[first * Link.Words + Link.Later];
    links[first * Link.Words + Link.Later] = this.#free;
    this.#free = first;
    this.records[first] = undefined;
    return links[0];
  }

  /** Visits, earliest first, the nodes whose time minus `origin` is from `least` to `most`. */
  each(
    root: number,
    origin: number,
    least: number,
    most: number,
    visit: (node: number) => void,
  ): void {
    const links = this.#links;
    for (let at = root; at !== 0; at = links[at * Link.Words + Link.Later]) {
      const distance = this.times[at] - origin;
      if (distance < least) continue;
      const earlier = links[at * Link.Words + Link.Earlier];
      if (earlier !== 0) this.each(earlier, origin, least, most, visit);
      if (distance > most) return;
      visit(at);
    }
  }

  #newNode(): number {
    const free = this.#free;
    if (free !== 0) {
      this.#free = this.#links[free * Link.Words + Link.Later];
      return free;
    }
    const node = this.records.length;
    if (node * Link.Words === this.#links.length) {
      const grown = new Int32Array(this.#links.length * 2);
      grown.set(this.#links);
      this.#links = grown;
    }
    return node;
  }
}
