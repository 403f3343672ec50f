import { ChangeWatch } from '../../records/change-watch.js';
import type { SavedState } from '../saved-state.js';

/**
 * Tells whether an object that an operator emits, and that cannot be copied, is also in its state.
 * Looking costs as much as the state is large, so it looks at the first such object, the second, the
 * fourth and so on.
 */
export class KeptObjects {
  /** Set by an operator whose output is its state, as a rolling total is. */
  includesOutput = false;
  readonly #states: () => readonly (SavedState | undefined)[];
  #sightings = 0;

  constructor(states: () => readonly (SavedState | undefined)[]) {
    this.#states = states;
  }

  has(part: object): boolean {
    if (this.includesOutput) return true;
    if (!Number.isInteger(Math.log2(++this.#sightings))) return false;
    const reached = new ChangeWatch<undefined>();
    for (const state of this.#states()) {
      if (state?.kind === 'keyed') state.save((_, entry) => reached.add([entry], undefined));
      else reached.add([state?.save()], undefined);
    }
    return reached.has(part);
  }
}
