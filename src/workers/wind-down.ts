import { MessagePort } from 'node:worker_threads';

/** How long timers and I/O that a job left behind may keep its thread running. */
const DRAIN_MS = 250;

// Only piscina's ports are open before a job is loaded. Node has no public way to reach them.
const poolPorts = (process as unknown as { _getActiveHandles(): unknown[] })
  ._getActiveHandles()
  .filter((handle) => handle instanceof MessagePort);

/**
 * Lets this worker end as a Node program does: its event loop runs dry, and then `beforeExit` and
 * `exit` listeners run. Loggers write their last lines there. Never settles, so no task follows.
 */
export function windDown(): Promise<never> {
  for (const port of poolPorts) port.unref();
  setTimeout(() => process.exit(), DRAIN_MS).unref();
  return new Promise(() => {});
}
