import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { sum } from '../core/numbers.js';

export const MB = 2 ** 20;

const RUNS_PER_MINOR = 4;
const RUNS_PER_MAJOR = 64;
/** A full collection takes time in proportion to what stays, so the heap must grow by this factor first. */
const MAJOR_GROWTH = 1.25;

let collect = globalThis.gc as ((options?: { type: 'minor' }) => void) | undefined;
let runs = 0;
let keptMb = 0;

/** The space for new objects is left out: it is small, and nearly all garbage. */
export function oldHeapMb(): number {
  const spaces = getHeapSpaceStatistics().filter((space) => space.space_name !== 'new_space');
  return Math.ceil(sum(spaces.map((space) => space.space_used_size)) / MB);
}

export function collectGarbage(youngOnly = false): void {
  // The flag belongs to the process, so another worker may clear it between these lines.
  while (collect === undefined) {
    setFlagsFromString('--expose-gc');
    collect = runInNewContext('globalThis.gc');
    setFlagsFromString('--no-expose-gc');
  }
  // Depending on the version, Node takes even `undefined` or `{ type: 'major' }` to mean a minor one.
  if (youngOnly) collect({ type: 'minor' });
  else collect();
}

/**
 * For a worker between runs, when little is alive and collecting is cheap. Left to V8, a thread that
 * serves many small runs grows to well over 100 MB of garbage. A lower heap limit would slow large runs.
 */
export function tidyAfterRun(): void {
  runs++;
  if (runs % RUNS_PER_MAJOR === 0 && oldHeapMb() > keptMb * MAJOR_GROWTH) {
    collectGarbage();
    keptMb = oldHeapMb();
  } else if (runs % RUNS_PER_MINOR === 0) collectGarbage(true);
}
