import { MessagePort } from 'node:worker_threads';

/** How long timers and I/O that a job left behind may keep its thread running. */
const DRAIN_MS = 250;

// Only piscina's ports are open before a job is loaded. Node has no public way to reach them.
const poolPorts = (process as unknown as { _getActiveHandles(): unknown[] })
  ._getActiveHandles()
  .filter((handle) => handle instanceof MessagePort);

const countListeners = (): number =>
  process.listenerCount('exit') + process.listenerCount('beforeExit');
const ownListeners = countListeners();

/**
 * Lets this worker end as a Node program does: its event loop runs dry, and then `beforeExit` and
 * `exit` listeners run. Loggers write their last lines there. Settles only if there are no such
 * listeners, as the pool then ends the thread at less cost.
 */
export async function windDown(): Promise<void> {
  for (const port of poolPorts) port.unref();
  setTimeout(() => process.exit(), DRAIN_MS).unref();
  await new Promise<void>((resolve) => {
    process.prependOnceListener('beforeExit', () => {
      if (countListeners() > ownListeners) return;
      for (const port of poolPorts) port.ref();
      resolve();
    });
  });
}
