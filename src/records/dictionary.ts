import { detach } from '../core/detach.js';
import { hashText } from '../partitioning/key-hash.js';

const LONGEST_ENTRY = 128;
const FIRST_REST = 1 << 20;
const LONGEST_REST = 1 << 28;

/** One place where strings occur, such as a field of a shape. Each is judged on its own. */
export class TextSite {
  hits = 0;
  misses = 0;
  /** How many more strings pass without a look-up. */
  resting = 0;
  nextRest = FIRST_REST;
}

/**
 * Numbers the strings that one writer repeats, so that each crosses a channel once and is hashed
 * once. Bounded; a site whose strings do not repeat stops using it for longer and longer.
 */
export class Dictionary {
  readonly #capacity: number;
  readonly #ids = new Map<string, number>();
  readonly #hashes: Int32Array;
  readonly #keySite = new TextSite();
  readonly #known: Uint8Array[] = [];
  // keyBy looks a string up just before the encoder does.
  #key: string | undefined = undefined;
  #keyId = -1;

  constructor(capacity: number) {
    this.#capacity = capacity;
    this.#hashes = new Int32Array(capacity);
  }

  /** Flags, by id, for the entries that one ring's readers have. Cleared when ids are reused. */
  newKnownFlags(): Uint8Array {
    const known = new Uint8Array(this.#capacity);
    this.#known.push(known);
    return known;
  }

  /** The string's id, or -1 if it is to be written in full. */
  find(text: string, site: TextSite): number {
    return this.#keyId >= 0 && text === this.#key ? this.#keyId : this.#lookUp(text, site);
  }

  readonly hashKey = (text: string): number => {
    const id = this.#lookUp(text, this.#keySite);
    this.#keyId = id;
    if (id < 0) return hashText(text);
    this.#key = text;
    return this.#hashes[id];
  };

  #lookUp(text: string, site: TextSite): number {
    if (site.resting > 0) {
      site.resting--;
      return -1;
    }
    if (text.length > LONGEST_ENTRY) return -1;
    const id = this.#ids.get(text);
    if (id === undefined) return this.#miss(text, site);
    site.hits = (site.hits + 1) & 0x3fffffff;
    return id;
  }

  #miss(text: string, site: TextSite): number {
    if (++site.misses > this.#capacity / 2) this.#judge(site);
    const id = this.#ids.size;
    if (id === this.#capacity || site.resting > 0) return -1;
    this.#ids.set(detach(text), id);
    this.#hashes[id] = hashText(text);
    return id;
  }

  #judge(site: TextSite): void {
    if (site.hits < site.misses) {
      site.resting = site.nextRest;
      site.nextRest = Math.min(site.nextRest * 4, LONGEST_REST);
      // Its entries are useless, or stale. Readers need no notice: each id is defined before its next use.
      this.#ids.clear();
      this.#keyId = -1;
      for (const known of this.#known) known.fill(0);
    } else {
      site.nextRest = FIRST_REST;
    }
    site.hits = site.misses = 0;
  }
}
