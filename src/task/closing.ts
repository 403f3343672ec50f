import { isThenable } from '../core/promises.js';
import { type Hosted, waitFor } from './hosted.js';
import type { TaskControl, Turns } from './ports.js';

/** In a halted job, how long one operator's `close` may keep the next from starting. */
const PATIENCE_MS = 200;

/** Closes the operators in order. A halted job has little time left, so none may hold up the others. */
export function* closeAll(control: TaskControl, opened: readonly Hosted[]): Turns {
  const closing: Promise<unknown>[] = [];
  for (const { operator, host } of opened) {
    try {
      const work = operator.close?.();
      if (!isThenable(work)) continue;
      const closed = Promise.resolve(work).catch(host.fail);
      let overdue = false;
      const timer = setInterval(() => (overdue = control.isHalted) && control.wake(), PATIENCE_MS);
      closing.push(closed);
      yield* waitFor(control, closed, () => overdue);
      clearInterval(timer);
    } catch (error) {
      host.fail(error);
    }
  }
  if (closing.length > 0) yield* waitFor(control, Promise.all(closing));
}
