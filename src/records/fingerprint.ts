/** Unknown to whoever chooses the strings, so that they cannot be made to collide. */
export const SEED = (Math.random() * 2 ** 32) | 0;

/** A table lets this many strings share a fingerprint. One more, and it needs a finer one. */
export const MOST_TWINS = 2;
const MOST_PLACES = 24;

const enum Mix {
  Prime = 0x2c1b3c6d,
}

/**
 * A hash that reads only a string's length and a few of its characters. Reading one takes JavaScript
 * as long as comparing ten, and ids, paths and names mostly differ in a few places. A table starts
 * with no places, and learns them from the strings that collide.
 */
export class Fingerprint {
  static readonly LENGTH_ONLY = new Fingerprint([]);
  static readonly WHOLE = new Fingerprint(undefined);

  /** Distances from the end, ascending. With none, it reads every character. */
  readonly #places: readonly number[] | undefined;
  readonly #seed = SEED;

  private constructor(places: readonly number[] | undefined) {
    this.#places = places;
  }

  /** Its upper bits are the well mixed ones. */
  of(text: string): number {
    const { length } = text;
    const places = this.#places;
    let hash = Math.imul(this.#seed ^ length, Mix.Prime);
    if (places === undefined) {
      for (let i = 0; i < length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), Mix.Prime);
      return hash;
    }
    for (let i = 0; i < places.length && places[i] <= length; i++) {
      hash = Math.imul(hash ^ text.charCodeAt(length - places[i]), Mix.Prime);
    }
    return hash;
  }

  /** A finer one, that tells apart two strings which this one does not. */
  telling(text: string, twin: string): Fingerprint {
    const places = this.#places;
    let place = 1;
    while (place <= text.length && text.at(-place) === twin.at(-place)) place++;
    if (places === undefined || places.length === MOST_PLACES || places.includes(place))
      return Fingerprint.WHOLE;
    return new Fingerprint([...places, place].sort((a, b) => a - b));
  }
}
