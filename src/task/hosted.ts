import { Attention } from '../core/flow.js';
import { isThenable } from '../core/promises.js';
import type { PlanNode } from '../graph/plan.js';
import type { Host } from '../operators/host.js';
import type { Operator, OperatorLife } from '../operators/operator.js';
import { type TaskControl, type Turns, Waiting } from './ports.js';

export interface Hosted {
  readonly operator: OperatorLife;
  readonly host: Host;
  /** Left out for a combiner, which is no node of its own. */
  readonly node?: PlanNode | undefined;
}

/** Moves an operator's event time on, without telling the operators after it. */
export function advanceTime({ operator, host }: Hosted, watermark: number): void {
  const before = host.watermark;
  if (watermark <= before) return;
  host.watermark = watermark;
  try {
    (operator as Operator).onWatermark?.(watermark, before);
  } catch (error) {
    throw host.fail(error);
  }
}

/** Says that this operator is the one running, so that a bottleneck or a thread's death can name it. */
export function markRunning({ host, node }: Hosted): void {
  if (node) host.flow.attention[Attention.Operator] = node.node.id;
}

/** Calls a method that the operator may have, and blames the operator for what it throws. */
export function call({ operator, host }: Hosted, method: keyof OperatorLife, id = 0): unknown {
  try {
    return operator[method]?.(id);
  } catch (error) {
    throw host.fail(error);
  }
}

/** As `call`, for a method that may be async. */
export function* callAndWait(
  control: TaskControl,
  hosted: Hosted,
  method: keyof OperatorLife,
  id?: number,
): Turns {
  markRunning(hosted);
  const work = call(hosted, method, id);
  if (!isThenable(work)) return;
  yield* waitFor(control, Promise.resolve(work).catch(hosted.host.fail), () => control.isHalted);
  // Throws if that has failed the job, or anything else has.
  control.beginTurn();
}

/** Waits for a promise that does not reject. */
export function* waitFor(
  control: TaskControl,
  work: Promise<unknown>,
  givesUp = () => false,
): Turns {
  let settled = false;
  void work.then(() => {
    settled = true;
    control.wake();
  });
  const wait = { reason: Waiting.ForPromise, isOver: () => settled || givesUp() };
  while (!wait.isOver()) yield wait;
}
