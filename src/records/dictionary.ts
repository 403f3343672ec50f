import { detach } from '../core/detach.js';
import { sparseBuffer } from '../core/sparse-buffer.js';
import { hashText } from '../partitioning/key-hash.js';

export const enum Limit {
  /** Up to here, hashing in JavaScript and one probe beat V8's own tables. */
  ShortText = 24,
  LongestEntry = 128,
  /** Strings chosen to collide are written in full instead of slowing every look-up. */
  Probes = 8,
  SlotsPerEntry = 4,
  FirstSlotBits = 9,
  FirstRest = 1 << 20,
  LongestRest = 1 << 28,
}

/** One place where strings occur, such as a field of a shape. Each is judged on its own. */
export class TextSite {
  hits = 0;
  misses = 0;
  /** How many more strings pass without a look-up. */
  resting = 0;
  nextRest: number = Limit.FirstRest;
}

/**
 * Numbers the strings that one writer repeats, so that each crosses a channel once and is hashed
 * once. Bounded; a site whose strings do not repeat stops using it for longer and longer.
 */
export class Dictionary {
  /** For each ring: flags, by id, for the entries that its readers have. Cleared when ids are reused. */
  readonly known: readonly Uint8Array[];
  readonly #capacity: number;
  /** By id. Id 0 is never given out, so that it can mark an empty slot. */
  readonly #texts: string[] = [''];
  readonly #hashes: Int32Array;
  /** The ids of short strings, by open addressing. */
  #slots = new Uint16Array(1 << Limit.FirstSlotBits);
  #shift = 32 - Limit.FirstSlotBits;
  /**
   * Not a Map: using a string as a property name makes V8 point it at one shared copy, after which
   * every look-up and comparison of that string, on any branch, is by address.
   */
  #longIds: Record<string, number | undefined> = Object.create(null);
  readonly #hashLong: (text: string) => number;
  readonly #keySite = new TextSite();
  /** keyBy looks a string up just before the encoder does. 0 if it found nothing. */
  #keyId = 0;

  constructor(capacity: number, ringCount = 0, hashLong = hashText) {
    const buffer = sparseBuffer((4 + ringCount) * capacity);
    this.#capacity = capacity;
    this.#hashLong = hashLong;
    this.#hashes = new Int32Array(buffer, 0, capacity);
    this.known = Array.from(
      { length: ringCount },
      (_, ring) => new Uint8Array(buffer, (4 + ring) * capacity, capacity),
    );
  }

  /** The string's id, or 0 if it is to be written in full. */
  find(text: string, site: TextSite): number {
    // Object.is compares pointers before it makes a call; === on strings does not.
    const keyId = this.#keyId;
    return keyId > 0 && Object.is(this.#texts[keyId], text) ? keyId : this.#lookUp(text, site);
  }

  /** A short key's hash is returned as computed, so that routing need not wait for the table. */
  readonly hashKey = (text: string): number => {
    const site = this.#keySite;
    if (site.resting === 0 && text.length <= Limit.ShortText) {
      const hash = hashText(text);
      this.#keyId = this.#lookUpShort(text, hash, site);
      return hash;
    }
    const id = (this.#keyId = this.#lookUpOther(text, site));
    return id === 0 ? this.#hashLong(text) : this.#hashes[id];
  };

  /** As `detach`, but it gives the dictionary's own copy of the string that was hashed last. */
  detach(text: string): string {
    const own = this.#texts[this.#keyId];
    return Object.is(own, text) ? own : detach(text);
  }

  #lookUp(text: string, site: TextSite): number {
    const isShort = site.resting === 0 && text.length <= Limit.ShortText;
    return isShort ? this.#lookUpShort(text, hashText(text), site) : this.#lookUpOther(text, site);
  }

  #lookUpShort(text: string, hash: number, site: TextSite): number {
    const id = this.#slots[Math.imul(hash, 0x9e3779b1) >>> this.#shift];
    if (id === 0 || !Object.is(this.#texts[id], text)) return this.#probe(text, hash, site);
    site.hits = (site.hits + 1) & 0x3fffffff;
    return id;
  }

  #probe(text: string, hash: number, site: TextSite): number {
    const slots = this.#slots;
    const first = Math.imul(hash, 0x9e3779b1) >>> this.#shift;
    for (let probe = 0; probe < Limit.Probes; probe++) {
      const id = slots[(first + probe) & (slots.length - 1)];
      if (id === 0) return this.#miss(text, site);
      if (this.#hashes[id] !== hash || this.#texts[id] !== text) continue;
      site.hits = (site.hits + 1) & 0x3fffffff;
      return id;
    }
    return 0;
  }

  #lookUpOther(text: string, site: TextSite): number {
    if (site.resting > 0) {
      site.resting--;
      return 0;
    }
    if (text.length > Limit.LongestEntry) return 0;
    const id = this.#longIds[text];
    if (id === undefined) return this.#miss(text, site);
    site.hits = (site.hits + 1) & 0x3fffffff;
    return id;
  }

  #miss(text: string, site: TextSite): number {
    if (++site.misses > this.#capacity / 2) this.#judge(site);
    const id = this.#texts.length;
    if (id === this.#capacity || site.resting > 0) return 0;
    this.#texts.push(detach(text));
    const isLong = text.length > Limit.ShortText;
    this.#hashes[id] = isLong ? this.#hashLong(text) : hashText(text);
    if (isLong) this.#longIds[this.#texts[id]] = id;
    else if (id * Limit.SlotsPerEntry > this.#slots.length) this.#grow();
    else this.#place(id);
    return id;
  }

  #place(id: number): void {
    const slots = this.#slots;
    let slot = Math.imul(this.#hashes[id], 0x9e3779b1) >>> this.#shift;
    while (slots[slot] !== 0) slot = (slot + 1) & (slots.length - 1);
    slots[slot] = id;
  }

  #grow(): void {
    this.#slots = new Uint16Array(this.#slots.length * 2);
    this.#shift--;
    for (let id = 1; id < this.#texts.length; id++) {
      if (this.#texts[id].length <= Limit.ShortText) this.#place(id);
    }
  }

  #judge(site: TextSite): void {
    if (site.hits < site.misses) {
      site.resting = site.nextRest;
      site.nextRest = Math.min(site.nextRest * 4, Limit.LongestRest);
      // Its entries are useless, or stale. Readers need no notice: each id is defined before its next use.
      this.#texts.length = 1;
      this.#slots.fill(0);
      this.#longIds = Object.create(null);
      this.#keyId = 0;
      for (const known of this.known) known.fill(0);
    } else {
      site.nextRest = Limit.FirstRest;
    }
    site.hits = site.misses = 0;
  }
}
