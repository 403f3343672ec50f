import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { type Endpoint, wrap } from 'comlink';
import type { Piscina } from 'piscina';
import { messageOf, PlanError } from '../core/errors.js';
import { type Failure, toFailure } from '../workers/failure.js';
import { type HeapBudget, outOfMemory } from '../workers/heap-watch.js';
import {
  LAST_TASK,
  type Report,
  type ThreadControl,
  type WorkerTask,
} from '../workers/protocol.js';
import { heapBudgets } from './heap-budgets.js';
import type { Workers } from './threads.js';

/** A thread that takes longer to leave its task is busy with something that user code left behind. */
const VACATE_MS = 1000;
/** The same for a thread that is ending, whose `exit` listeners may have much to write. */
const EXIT_MS = 5000;

/** The worker threads of one run, all reserved at once. */
export class ThreadPool implements Workers {
  readonly #pool: Piscina;
  readonly #budgets: readonly HeapBudget[];
  readonly #ports: MessagePort[] = [];
  readonly #tasks: Promise<unknown>[] = [];
  #intact = true;
  #released = false;

  static async start(threadCount: number, maxHeapMb?: number): Promise<ThreadPool> {
    const filename = findWorkerEntry();
    // Loaded here, as no worker needs it. An import() would also scan its files for exports.
    const { Piscina } = createRequire(filename)('piscina') as typeof import('piscina');
    const { budgets, roomMb } = heapBudgets(threadCount, maxHeapMb);
    return new ThreadPool(
      new Piscina({
        filename,
        minThreads: threadCount,
        maxThreads: threadCount,
        concurrentTasksPerWorker: 1,
        maxQueue: 0,
        atomics: 'disabled',
        recordTiming: false,
        resourceLimits: { maxOldGenerationSizeMb: roomMb },
      }),
      budgets,
    );
  }

  private constructor(pool: Piscina, budgets: readonly HeapBudget[]) {
    this.#budgets = budgets;
    this.#pool = pool;
    // A thread that dies during its task is reported there; after it, it only spoils the pool.
    pool.on('error', () => {});
    for (const thread of pool.threads) thread.once('exit', () => (this.#intact = false));
  }

  get isIntact(): boolean {
    return this.#intact;
  }

  /** Takes a thread. If it dies, the call under way returns. */
  reserve(
    firstSubtask: number,
    report: Report,
    onDeath: (failure: Failure) => void,
  ): ThreadControl {
    const { port, ended: death } = this.#startTask(firstSubtask, onDeath);
    port.on('message', ({ subtask, failure }) => failure && report(subtask, failure));
    const remote = wrap<ThreadControl>(port as unknown as Endpoint);
    return {
      load: (job, spec) => Promise.race([remote.load(job, spec), death]),
      run: () => Promise.race([remote.run(), death]),
      snapshots: (id) => remote.snapshots(id),
    };
  }

  /** Ends the tasks, and returns whether every thread is free for another. Free threads keep no process alive. */
  async vacate(): Promise<boolean> {
    this.#closePorts();
    const vacated = Promise.all(this.#tasks.splice(0)).then(() => this.#intact);
    return Promise.race([vacated, sleep(VACATE_MS, false, { ref: false })]);
  }

  /** Ends every thread, whatever it is doing. After a clean run, each may first end by itself. */
  async release(clean: boolean, onEnded: () => void): Promise<void> {
    this.#released = true;
    if (clean) await this.#windDown();
    this.#closePorts();
    await this.#pool.destroy();
    onEnded();
  }

  #startTask(firstSubtask: number, onDeath?: (failure: Failure) => void) {
    const { port1: port, port2 } = new MessageChannel();
    this.#ports.push(port);
    const task: WorkerTask = { port: port2, heap: this.#budgets[this.#tasks.length], firstSubtask };
    const ended = this.#pool.run(task, { transferList: [port2] }).catch((error) => {
      if (!this.#released) onDeath?.(explainDeath(error));
    });
    this.#tasks.push(ended);
    return { port, ended };
  }

  async #windDown(): Promise<void> {
    const { options, threads } = this.#pool;
    const exits = threads.map((thread) => new Promise((resolve) => thread.once('exit', resolve)));
    // Otherwise piscina replaces each thread that ends.
    options.minThreads = 0;
    // The run's result stands, but an error in writing a log's last lines should not pass unseen.
    for (const thread of threads) thread.on('error', warnOfLateError);
    while (this.#tasks.length < threads.length) this.#startTask(0);
    for (const port of this.#ports) port.postMessage(LAST_TASK);
    this.#closePorts();
    await Promise.race([Promise.all(exits), sleep(EXIT_MS, false, { ref: false })]);
  }

  #closePorts(): void {
    for (const port of this.#ports.splice(0)) {
      // comlink holds a port until its proxy is collected, and the listeners hold that proxy and the run.
      port.removeAllListeners('message');
      port.close();
    }
  }
}

/** The build puts the entry beside this code. A bundle in CommonJS has no `import.meta.url`. */
function findWorkerEntry(): string {
  const url: string | undefined = import.meta.url;
  const entry = join(url ? dirname(fileURLToPath(url)) : '', 'worker-entry.cjs');
  if (url && existsSync(entry)) return entry;
  throw new PlanError(
    `Millrace cannot find its worker file, ${entry}. That happens when it is copied into a bundle. ` +
      'Mark the package as external (esbuild: --external:millrace) and install it beside the bundle; see docs/library.md.',
  );
}

function warnOfLateError(error: unknown): void {
  process.emitWarning(`A worker thread failed after its job had ended: ${messageOf(error)}`);
}

function explainDeath(cause: NodeJS.ErrnoException): Failure {
  if (cause.code === 'ERR_WORKER_OUT_OF_MEMORY') {
    const remedy = 'Keep less, or raise the option maxHeapMb (--max-heap-mb).';
    return toFailure(outOfMemory(`one call of a function filled its thread's heap. ${remedy}`));
  }
  const code = /exited with code: (\d+)/.exec(cause.message)?.[1];
  if (code === undefined) return toFailure(cause);
  const message =
    `Its worker thread exited with code ${code}. In a job, process.exit() ends only one thread; ` +
    'throw an error to fail the job, or stop it from the caller.';
  return toFailure(new Error(message));
}
