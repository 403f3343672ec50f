import { AsyncLocalStorage } from 'node:async_hooks';
import { once } from 'node:events';
import { type Endpoint, expose, transfer } from 'comlink';
import { toFailure } from './failure.js';
import { tidyAfterRun } from './garbage.js';
import { HeapWatch } from './heap-watch.js';
import { loadPlanner } from './load-job.js';
import {
  LAST_TASK,
  type Report,
  type Snapshot,
  type ThreadControl,
  type WorkerTask,
} from './protocol.js';
import type { Subtask } from './subtask.js';
import { Thread } from './thread.js';
import { windDown } from './wind-down.js';
import { redirectConsole } from './worker-console.js';

/** A busy thread looks at its heap by itself. This covers one that waits while callbacks run. */
const HEAP_CHECK_MS = 100;

/** The one long task of a worker thread: serves control calls for the subtasks that it runs. */
export default async function serve({ port, heap, firstSubtask }: WorkerTask): Promise<void> {
  let thread: Thread | undefined;
  const current = new AsyncLocalStorage<Subtask>();
  const report: Report = (subtask, failure) => port.postMessage({ subtask, failure });
  const flushPrinted = (): void => thread?.stdout.flush();
  // Left to Node these would end the thread, with no `close` run and the error's code lost.
  const onStrayError = (error: unknown): void => {
    if (thread) thread.failStray(error);
    else report(firstSubtask, toFailure(error));
  };

  const control: ThreadControl = {
    async load(job, spec) {
      process.argv = [...job.argv];
      redirectConsole(spec.streams, flushPrinted);
      try {
        const planner = await loadPlanner(job, spec.subtasks.length);
        thread = new Thread(spec, planner, report, { heap: new HeapWatch(heap), current });
      } catch (error) {
        report(firstSubtask, toFailure(error));
      }
    },
    run: () => thread!.run(),
    snapshots: async (id) => handedOver(await thread!.snapshots(id)),
  };

  const listeners = Object.entries({
    uncaughtException: onStrayError,
    unhandledRejection: onStrayError,
    exit: flushPrinted,
  });
  for (const [event, listener] of listeners) process.on(event, listener);
  expose(control, port as unknown as Endpoint);
  let isLast = false;
  port.on('message', (message) => (isLast ||= message === LAST_TASK));
  const heapTimer = setInterval(() => thread?.checkHeap(), HEAP_CHECK_MS);
  await once(port, 'close');
  clearInterval(heapTimer);
  for (const [event, listener] of listeners) process.off(event, listener);
  current.disable();
  thread = undefined;
  if (isLast) return windDown();
  // Later, so that the caller does not wait for it.
  setImmediate(tidyAfterRun);
}

/** Moves the state's bytes instead of copying them. A finished subtask's are asked for again. */
function handedOver(snapshots: Snapshot[]): Snapshot[] {
  const sections = snapshots
    .filter(({ finished }) => !finished)
    .flatMap(({ operators }) => [...operators.values()].flatMap(({ sections }) => sections));
  return transfer(
    snapshots,
    sections.map(({ bytes }) => bytes.buffer as ArrayBuffer),
  );
}
