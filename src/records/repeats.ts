/** The work of a walk is counted in elements. An object, or 64 bytes, counts as eight. */
export const enum Work {
  Object = 8,
  /** Ordinary records end before the first sample. */
  BeforeSampling = 4096,
  BetweenSamples = 128,
}

/**
 * The fast paths walk a record as a tree, which takes exponential time if its parts are shared.
 * This samples a long walk. No object can be sampled twice unnoticed, so the work that is done
 * before a repeat is found is linear in the distinct objects.
 */
export class Repeats {
  #workLeft: number = Work.BeforeSampling;
  #isSampling = false;
  #samples: WeakSet<object> | undefined = undefined;

  startWalk(): void {
    this.#workLeft = Work.BeforeSampling;
    if (!this.#isSampling) return;
    this.#isSampling = false;
    this.#samples = undefined;
  }

  /** Counts the work on an object with this many elements. True means that it has been met before. */
  isRepeat(value: object, elements: number): boolean {
    return (this.#workLeft -= Work.Object + elements) < 0 && this.#sample(value);
  }

  #sample(value: object): boolean {
    this.#workLeft = Work.BetweenSamples;
    if (this.#samples?.has(value)) return true;
    // The first is left out, so that a record with one large array allocates nothing here.
    if (this.#isSampling) (this.#samples ??= new WeakSet()).add(value);
    this.#isSampling = true;
    return false;
  }
}
