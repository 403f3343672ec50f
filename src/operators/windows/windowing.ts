import { checkInteger, checkOptions } from '../../core/checks.js';
import { type Late, latePolicy } from '../time/late.js';
import { countWindow } from './count.js';
import { checkWindow, type Window } from './window.js';
import type { Windowing } from './window-operator.js';

export interface LateOption<T> {
  /** What becomes of a record whose windows have all closed. @default 'fail' */
  late?: Late<T>;
}

export interface WindowOptions<T> extends LateOption<T> {
  /** How long a window stays after it fires. Each record in that time fires it again. @default 0 */
  allowedLatenessMs?: number;
}

/** Checks the arguments of the method `who`. */
export function windowingOf(
  who: string,
  given: Window,
  options: WindowOptions<unknown>,
  names = ['allowedLatenessMs', 'late'],
): Windowing {
  const window = checkWindow(who, given);
  checkOptions(who, options, names);
  const { allowedLatenessMs = 0, late = 'fail' } = options;
  const allowedMs = checkInteger(`${who}'s allowedLatenessMs`, allowedLatenessMs, 0);
  const strict = allowedMs === 0 && late === 'fail';
  const lateness = { allowedMs, policy: latePolicy(who, late) };
  return {
    window,
    lateness,
    combinable: window.kind === 'untilEnd' || (window.kind === 'aligned' && strict),
  };
}

export function countWindowing(size: number, slide?: number): Windowing {
  const lateness = { allowedMs: 0, policy: latePolicy('countWindow') };
  return { window: countWindow(size, slide), lateness, combinable: false };
}
