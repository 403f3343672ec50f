import { Attention, type Flow, Time } from '../core/flow.js';
import type { PlanNode } from '../graph/plan.js';
import type { Host, Operator, Step } from '../operators/operator.js';
import type { Scheduler } from './scheduler.js';

export interface HostedStep {
  readonly step: Step;
  readonly host: Host;
  /** Left out for a combiner, which is no node of its own. */
  readonly node?: PlanNode;
}

/** Moves a step's event time on, without telling the steps after it. */
export function advanceTime({ step, host }: HostedStep, watermark: number): void {
  const { context, flow } = host;
  const before = context.watermark;
  if (watermark <= before) return;
  context.watermark = watermark;
  if ((step as Operator).onWatermark === undefined) return;
  flow.time[Time.Stamp] = before;
  try {
    (step as Operator).onWatermark!(watermark);
  } catch (error) {
    throw host.fail(error);
  }
}

/** Says that this step is the one running, so that the bottleneck can be named. */
export function signpost({ attention }: Flow, hosted: HostedStep | undefined): void {
  if (hosted?.node) attention[Attention.Node] = hosted.node.node.id;
}

/** Calls a method that the step may have, and blames the step for what it throws. */
export function callStep({ step, host }: HostedStep, method: keyof Step, id = 0): unknown {
  try {
    return step[method]?.(id);
  } catch (error) {
    throw host.fail(error);
  }
}

/** As `callStep`, for a method that may be async. */
export async function settleStep(
  scheduler: Scheduler,
  hosted: HostedStep,
  method: keyof Step,
  id?: number,
): Promise<void> {
  signpost(scheduler, hosted);
  const work = callStep(hosted, method, id);
  if (work === undefined) return;
  try {
    await scheduler.settle(work);
  } catch (error) {
    throw hosted.host.fail(error);
  }
}
