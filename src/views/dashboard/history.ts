import type { Sample } from './snapshot.js';

export const MAX_SAMPLES = 160;
const FIRST_INTERVAL_MS = 100;

/** Covers a run of any length in bounded memory: when full, it halves its resolution. */
export class History {
  /** How long to wait before the next sample. */
  intervalMs = FIRST_INTERVAL_MS;
  #samples: Sample[] = [];

  add(sample: Sample): void {
    if (this.#samples.push(sample) <= MAX_SAMPLES) return;
    this.#samples = this.#samples.filter((_, index) => index % 2 === 0);
    this.intervalMs *= 2;
  }

  /** The samples, ending in `now`. One just before it is left out: a rate over so short a time is noise. */
  until(now: Sample): Sample[] {
    const latest = now.atMs - this.intervalMs / 2;
    return [...this.#samples.filter(({ atMs }, index) => index === 0 || atMs <= latest), now];
  }
}
