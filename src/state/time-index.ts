import { doubled } from '../core/numbers.js';

const enum Link {
  Earlier,
  Later,
  Rank,
  Words,
}

/** The root of a list with no items. No node has this number. */
export const EMPTY = 0;

/**
 * Any number of lists of items, each sorted by time and known by its root. They are treaps in shared
 * arrays, so a list costs no object, and adding takes logarithmic time in any order.
 */
export class TimeIndex<Item> {
  /** By node. A node's time may be changed, if that leaves it in its place in the order. */
  readonly times: number[] = [NaN];
  readonly items: (Item | undefined)[] = [undefined];
  #links = new Int32Array(64 * Link.Words);
  /** Free nodes are chained through `Link.Later`. */
  #free = EMPTY;

  /** Makes a node that is in no list yet. Nodes are numbered densely, so callers can keep more by node. */
  create(time: number, item: Item): number {
    let node = this.#free;
    if (node !== EMPTY) this.#free = this.#links[node * Link.Words + Link.Later];
    else if ((node = this.items.length) * Link.Words === this.#links.length)
      this.#links = doubled(this.#links);
    this.times[node] = time;
    this.items[node] = item;
    return node;
  }

  /** Returns the new root. Items with one time stay in the order they were added. */
  insert(root: number, node: number): number {
    const { times } = this;
    const links = this.#links;
    const time = times[node];
    const rank = (links[node * Link.Words + Link.Rank] = (Math.random() * 2 ** 30) | 0);

    // Node 0 holds no item, so its first link can stand for the root.
    links[0] = root;
    let link = 0;
    let at = root;
    while (at !== EMPTY && links[at * Link.Words + Link.Rank] >= rank) {
      link = at * Link.Words + (time < times[at] ? Link.Earlier : Link.Later);
      at = links[link];
    }
    links[link] = node;

    // What hung there is split by time, to hang on either side of the new node.
    let earlier = node * Link.Words + Link.Earlier;
    let later = node * Link.Words + Link.Later;
    while (at !== EMPTY) {
      if (time < times[at]) {
        links[later] = at;
        at = links[(later = at * Link.Words + Link.Earlier)];
      } else {
        links[earlier] = at;
        at = links[(earlier = at * Link.Words + Link.Later)];
      }
    }
    links[earlier] = links[later] = EMPTY;
    return links[0];
  }

  /** The first node at or after `time`, or `EMPTY`. */
  firstFrom(root: number, time: number): number {
    let found = EMPTY;
    for (let at = root; at !== EMPTY;) {
      const reaches = this.times[at] >= time;
      if (reaches) found = at;
      at = this.#links[at * Link.Words + (reaches ? Link.Earlier : Link.Later)];
    }
    return found;
  }

  /** Frees a node that is the first in its list to have its time. Returns the new root. */
  remove(root: number, node: number): number {
    const { times } = this;
    const links = this.#links;
    links[0] = root;
    let link = 0;
    for (let at = root; at !== node; at = links[link]) {
      link = at * Link.Words + (times[node] <= times[at] ? Link.Earlier : Link.Later);
    }

    // What hung on its two sides is zipped together by rank.
    let earlier = links[node * Link.Words + Link.Earlier];
    let later = links[node * Link.Words + Link.Later];
    while (earlier !== EMPTY && later !== EMPTY) {
      if (links[earlier * Link.Words + Link.Rank] >= links[later * Link.Words + Link.Rank]) {
        links[link] = earlier;
        earlier = links[(link = earlier * Link.Words + Link.Later)];
      } else {
        links[link] = later;
        later = links[(link = later * Link.Words + Link.Earlier)];
      }
    }
    links[link] = earlier === EMPTY ? later : earlier;
    links[node * Link.Words + Link.Later] = this.#free;
    this.#free = node;
    this.items[node] = undefined;
    return links[0];
  }

  /** Visits, earliest first, the nodes whose time minus `origin` is from `least` to `most`. */
  each(
    root: number,
    visit: (node: number) => void,
    origin = 0,
    least = -Infinity,
    most = Infinity,
  ): void {
    const links = this.#links;
    for (let at = root; at !== EMPTY; at = links[at * Link.Words + Link.Later]) {
      const distance = this.times[at] - origin;
      if (distance < least) continue;
      const earlier = links[at * Link.Words + Link.Earlier];
      if (earlier !== EMPTY) this.each(earlier, visit, origin, least, most);
      if (distance > most) return;
      visit(at);
    }
  }
}
