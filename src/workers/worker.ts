import { once } from 'node:events';
import { type Endpoint, expose } from 'comlink';
import { toFailure } from './failure.js';
import { tidyAfterRun } from './garbage.js';
import { HeapWatch } from './heap-watch.js';
import { loadPlan } from './load-job.js';
import type { Report, SubtaskControl, WorkerTask } from './protocol.js';
import { Subtask } from './subtask.js';
import { redirectConsole } from './worker-console.js';

/** A busy subtask looks at its heap by itself. This covers one that waits while callbacks run. */
const HEAP_CHECK_MS = 100;

/** The one long task of a worker thread: serves control calls for one subtask. */
export default async function serve({ port, heap }: WorkerTask): Promise<void> {
  let subtask: Subtask | undefined;
  const report: Report = (failure) => port.postMessage({ failure });
  const flushPrinted = (): void => subtask?.stdout.flush();
  // Left to Node these would end the thread, with no `close` run and the error's code lost.
  const onStrayError = (error: unknown): void => {
    if (subtask) subtask.fail(error);
    else report(toFailure(error));
  };

  const control: SubtaskControl = {
    async load(job, spec) {
      process.argv = [...job.argv];
      redirectConsole(spec.streams, flushPrinted);
      try {
        subtask = new Subtask(await loadPlan(job), spec, report, true);
        subtask.heap = new HeapWatch(heap);
      } catch (error) {
        report(toFailure(error));
      }
    },
    run: () => subtask!.run(),
    snapshot: (id) => subtask!.checkpoints.snapshot(id),
  };

  const listeners = Object.entries({
    uncaughtException: onStrayError,
    unhandledRejection: onStrayError,
    exit: flushPrinted,
  });
  for (const [event, listener] of listeners) process.on(event, listener);
  expose(control, port as unknown as Endpoint);
  const heapTimer = setInterval(() => subtask?.checkHeap(), HEAP_CHECK_MS);
  await once(port, 'close');
  clearInterval(heapTimer);
  for (const [event, listener] of listeners) process.off(event, listener);
  subtask = undefined;
  // Later, so that the caller does not wait for it.
  setImmediate(tidyAfterRun);
}
