import { constants } from 'node:os';
import type { JobRun } from '../engine/job-run.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/**
 * Waits for a job. The first signal stops it cleanly and the second cancels it; either way the exit
 * code is the one that a shell gives for the first signal. A third finds no handler.
 */
export async function awaitInterruptibly(run: JobRun): Promise<void> {
  const abandoned = new Error('The job was interrupted twice.');
  let first: NodeJS.Signals | undefined;
  const stopListening = (): void => SIGNALS.forEach((name) => process.off(name, onSignal));

  function onSignal(signal: NodeJS.Signals): void {
    if (first === undefined) {
      first = signal;
      void run.stop();
      run.showStatus('');
      console.error(`millrace: stopping on ${signal}. Send it again to end at once.`);
    } else {
      stopListening();
      run.cancel(abandoned);
    }
  }

  for (const name of SIGNALS) process.on(name, onSignal);
  let atOnce = false;
  try {
    await run.result;
  } catch (error) {
    if (error !== abandoned) throw error;
    atOnce = true;
  } finally {
    stopListening();
  }
  if (first !== undefined) process.exitCode = 128 + constants.signals[first];
  // The job's module may have left something running on this thread.
  if (atOnce) process.exit();
}
