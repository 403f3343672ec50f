import { detach } from '../core/detach.js';
import { sparseBuffer } from '../core/sparse-buffer.js';
import { apart } from '../core/specialise.js';
import { Fingerprint, MOST_TWINS } from './fingerprint.js';

const enum Limit {
  /** A longer string is often a slice of a line, which V8 compares slowly. */
  ShortText = 24,
  LongestEntry = 128,
  SlotsPerEntry = 4,
  FirstSlotBits = 9,
  FirstRest = 1 << 20,
  LongestRest = 1 << 28,
}

/** One place where strings occur, such as a field of a shape. Each is judged on its own. */
export class TextSite {
  lookUps = 0;
  misses = 0;
  /** How many more strings pass without a look-up. */
  resting = 0;
  nextRest: number = Limit.FirstRest;
}

/**
 * Numbers the strings that one writer repeats, so that each crosses a channel once and is routed
 * once. Bounded; a site whose strings do not repeat stops using it for longer and longer.
 */
export class Dictionary {
  /** For each ring: flags, by id, for the entries that its readers have. Cleared when ids are reused. */
  readonly known: readonly Uint8Array[];
  readonly #capacity: number;
  /** These three are by id. Id 0 is never given out, so that it can mark an empty slot. */
  readonly #texts: string[] = [''];
  readonly #prints: Int32Array;
  /** A key's channel plus one, or 0 until it has been asked for. */
  readonly #routes: Uint16Array;
  /** The ids of short strings, by open addressing. */
  #slots = new Uint16Array(1 << Limit.FirstSlotBits);
  #shift = 32 - Limit.FirstSlotBits;
  #fingerprint = Fingerprint.LENGTH_ONLY;
  /**
   * Not a Map: using a string as a property name makes V8 point it at one shared copy, after which
   * every look-up and comparison of that string, on any branch, is by address.
   */
  #longIds: Record<string, number | undefined> = Object.create(null);
  readonly #keySite = new TextSite();
  /** keyBy looks a string up just before the encoder does. 0 if it found nothing. */
  #keyId = 0;

  constructor(capacity: number, ringCount = 0) {
    const buffer = sparseBuffer((6 + ringCount) * capacity);
    this.#capacity = capacity;
    this.#prints = new Int32Array(buffer, 0, capacity);
    this.#routes = new Uint16Array(buffer, 4 * capacity, capacity);
    this.known = Array.from(
      { length: ringCount },
      (_, ring) => new Uint8Array(buffer, (6 + ring) * capacity, capacity),
    );
  }

  /** The string's id, or 0 if it is to be written in full. */
  find(text: string, site: TextSite): number {
    const keyId = this.#keyId;
    return keyId > 0 && Object.is(this.#texts[keyId], text) ? keyId : this.#lookUp(text, site);
  }

  readonly findApart = apart((text: string, site: TextSite) => this.find(text, site));

  /** Gives a function that calls `route` only once for each key in the dictionary. */
  remembering(route: (key: string) => number): (key: string) => number {
    const routes = this.#routes;
    const learn = apart((key: string, id: number) => (routes[id] = route(key) + 1));
    return (key) => {
      const id = (this.#keyId = this.#lookUp(key, this.#keySite));
      return id === 0 ? route(key) : (routes[id] || learn(key, id)) - 1;
    };
  }

  /** As `detach`, but equal strings get the same copy. */
  detach(text: string): string {
    const id = this.#lookUp(text, this.#keySite);
    return id === 0 ? detach(text) : this.#texts[id];
  }

  #lookUp(text: string, site: TextSite): number {
    if (site.resting > 0 || text.length > Limit.ShortText) return this.#lookUpOther(text, site);
    site.lookUps = (site.lookUps + 1) & 0x3fffffff;
    const print = this.#fingerprint.of(text);
    const slots = this.#slots;
    for (let at = print >>> this.#shift; ; at++) {
      const id = slots[at & (slots.length - 1)];
      if (id === 0) return this.#add(text, print, site);
      if (this.#prints[id] === print && Object.is(this.#texts[id], text)) return id;
    }
  }

  #lookUpOther(text: string, site: TextSite): number {
    if (site.resting > 0) {
      site.resting--;
      return 0;
    }
    if (text.length > Limit.LongestEntry) return 0;
    site.lookUps = (site.lookUps + 1) & 0x3fffffff;
    return this.#longIds[text] ?? this.#add(text, 0, site);
  }

  readonly #add = apart((text: string, print: number, site: TextSite): number => {
    if (++site.misses > this.#capacity / 2 && this.#rests(site)) return 0;
    const id = this.#texts.length;
    if (id === this.#capacity) return 0;
    this.#texts.push(detach(text));
    this.#prints[id] = print;
    this.#routes[id] = 0;
    if (text.length > Limit.ShortText) return (this.#longIds[this.#texts[id]] = id);
    const twin = this.#place(id);
    const finer = twin > 0 ? this.#fingerprint.telling(text, this.#texts[twin]) : this.#fingerprint;
    if (finer !== this.#fingerprint || this.#isCrowded) this.#rebuild(finer);
    return id;
  });

  get #isCrowded(): boolean {
    return (this.#texts.length - 1) * Limit.SlotsPerEntry > this.#slots.length;
  }

  /** If too many entries have its fingerprint, returns one of them. */
  #place(id: number): number {
    const slots = this.#slots;
    const print = this.#prints[id];
    let at = print >>> this.#shift;
    let twin = 0;
    let twins = 0;
    for (; slots[at] !== 0; at = (at + 1) & (slots.length - 1)) {
      if (this.#prints[slots[at]] !== print) continue;
      twin = slots[at];
      twins++;
    }
    slots[at] = id;
    return twins < MOST_TWINS ? 0 : twin;
  }

  readonly #rebuild = apart((fingerprint: Fingerprint): void => {
    const isNew = fingerprint !== this.#fingerprint;
    this.#fingerprint = fingerprint;
    if (this.#isCrowded) this.#shift--;
    this.#slots = new Uint16Array(2 ** (32 - this.#shift));
    for (let id = 1; id < this.#texts.length; id++) {
      if (this.#texts[id].length > Limit.ShortText) continue;
      if (isNew) this.#prints[id] = fingerprint.of(this.#texts[id]);
      this.#place(id);
    }
  });

  #rests(site: TextSite): boolean {
    const rests = site.lookUps < site.misses * 2;
    site.lookUps = site.misses = 0;
    site.resting = rests ? site.nextRest : 0;
    site.nextRest = rests ? Math.min(site.nextRest * 4, Limit.LongestRest) : Limit.FirstRest;
    if (!rests) return false;
    // Its entries are useless, or stale. Readers need no notice: each id is defined before its next use.
    this.#texts.length = 1;
    this.#slots.fill(0);
    this.#longIds = Object.create(null);
    this.#fingerprint = Fingerprint.LENGTH_ONLY;
    this.#keyId = 0;
    for (const known of this.known) known.fill(0);
    return true;
  }
}
