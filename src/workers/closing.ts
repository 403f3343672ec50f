import { isThenable } from '../core/promises.js';
import type { HostedStep } from './hosted-step.js';

/** In a halted job, how long one step's `close` may keep the next from starting. */
const TURN_MS = 200;

/** Closes the steps in order. A halted job has little time left, so none may hold up the others. */
export async function closeSteps(
  steps: readonly HostedStep[],
  isHalted: () => boolean,
): Promise<void> {
  const closing: Promise<unknown>[] = [];
  for (const { step, host } of steps) {
    try {
      const work = step.close?.();
      if (!isThenable(work)) continue;
      const closed = Promise.resolve(work).catch(host.fail);
      closing.push(closed);
      await new Promise<void>((resolve) => {
        const goOn = (): void => (clearInterval(timer), resolve());
        const timer = setInterval(() => isHalted() && goOn(), TURN_MS);
        void closed.then(goOn);
      });
    } catch (error) {
      host.fail(error);
    }
  }
  await Promise.all(closing);
}
