import type { Plan } from '../graph/plan.js';
import { toFailure } from '../workers/failure.js';
import type { Report, SubtaskControl } from '../workers/protocol.js';
import { Subtask } from '../workers/subtask.js';

/** Where the subtasks of one run live. */
export interface Threads {
  reserve(report: Report): SubtaskControl;
  /** `clean`: every subtask ran to its end. `onEnded` is called once the threads are gone. */
  release(clean: boolean, onEnded: () => void): Promise<void>;
}

export type ThreadSupply = (count: number) => Promise<Threads>;

/** A subtask on the calling thread, which it must never block. */
export function localSubtask(getPlan: () => Plan, report: Report): SubtaskControl {
  let subtask: Subtask;
  return {
    async load(_job, spec) {
      try {
        subtask = new Subtask(getPlan(), spec, report, false);
      } catch (error) {
        report(toFailure(error), error);
      }
    },
    run: () => subtask.run(),
    snapshot: (id) => subtask.checkpoints.snapshot(id),
  };
}

/** Runs every subtask on the calling thread, each with a plan from its own call of `buildPlan`. */
export function callingThread(buildPlan: () => Plan): ThreadSupply {
  return async () => ({
    reserve: (report) => localSubtask(buildPlan, report),
    release: async () => {},
  });
}
