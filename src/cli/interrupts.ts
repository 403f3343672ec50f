import { constants } from 'node:os';
import type { JobRun } from '../engine/job-run.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** A terminal signals a whole process group, and a parent such as npm then passes its own copy on. */
const ECHO_MS = 100;

/** Takes each interrupt to the next of some steps. One more than there are steps ends the process. */
export class Interrupts {
  readonly #steps: ((signal: NodeJS.Signals) => void)[];
  /** Signals that came a moment ago, so that another of the kind is the same interrupt. */
  readonly #echoing = new Set<NodeJS.Signals>();
  #first: NodeJS.Signals | undefined;

  constructor(...steps: ((signal: NodeJS.Signals) => void)[]) {
    this.#steps = steps;
    for (const name of SIGNALS) process.on(name, this.#onSignal);
  }

  /** What a shell gives for the first signal, if one came. */
  get exitCode(): number | undefined {
    return this.#first && 128 + constants.signals[this.#first];
  }

  /** Drops the steps that are left. */
  close(): void {
    this.#steps.length = 0;
    this.#leaveIfDone();
  }

  readonly #onSignal = (signal: NodeJS.Signals): void => {
    if (this.#echoing.has(signal)) return;
    this.#first ??= signal;
    this.#echoing.add(signal);
    const forget = (): void => {
      this.#echoing.delete(signal);
      this.#leaveIfDone();
    };
    // An echo that came while this thread was busy is handled after timers, but before immediates.
    setTimeout(() => setImmediate(forget), ECHO_MS).unref();
    this.#steps.shift()?.(signal);
  };

  #leaveIfDone(): void {
    if (this.#steps.length > 0 || this.#echoing.size > 0) return;
    for (const name of SIGNALS) process.off(name, this.#onSignal);
  }
}

/**
 * Waits for a job, and then for `reported`. The first interrupt stops the job cleanly and the second
 * cancels it; either way the exit code is that of the first.
 */
export async function awaitInterruptibly(run: JobRun, reported?: Promise<void>): Promise<void> {
  const abandoned = new Error('The job was interrupted twice.');
  const interrupts = new Interrupts(
    (signal) => {
      void run.stop();
      run.showStatus('');
      console.error(`millrace: stopping on ${signal}. Send it again to end at once.`);
    },
    () => run.cancel(abandoned),
  );
  let atOnce = false;
  try {
    await run.result;
  } catch (error) {
    if (error !== abandoned) throw error;
    atOnce = true;
  } finally {
    await reported;
    interrupts.close();
  }
  process.exitCode = interrupts.exitCode ?? process.exitCode;
  // The job's module may have left something running on this thread.
  if (atOnce) process.exit();
}
