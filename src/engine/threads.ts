import type { Plan } from '../graph/plan.js';
import { type Failure, toFailure } from '../workers/failure.js';
import type { Report, ThreadControl } from '../workers/protocol.js';
import { Thread } from '../workers/thread.js';

/** The worker threads of one run. */
export interface Workers {
  /** `onDeath` is called if the thread ends while it is reserved. */
  reserve(firstSubtask: number, report: Report, onDeath: (failure: Failure) => void): ThreadControl;
  /**
   * `clean`: every subtask has closed, and the job neither failed nor was cancelled. `onEnded` is
   * called once the threads are gone.
   */
  release(clean: boolean, onEnded: () => void): Promise<void>;
}

export type WorkerSupply = (count: number) => Promise<Workers>;

/** Subtasks on the calling thread, which they must never block. */
export function callingThread(planFor: (subtask: number) => Plan, report: Report): ThreadControl {
  let thread: Thread;
  return {
    async load(_job, spec) {
      try {
        thread = new Thread(spec, planFor, report);
      } catch (error) {
        report(spec.subtasks[0].id, toFailure(error), error);
      }
    },
    run: () => thread.run(),
    snapshots: (id) => thread.snapshots(id),
  };
}
