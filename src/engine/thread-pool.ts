import { fileURLToPath } from 'node:url';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { type Endpoint, wrap } from 'comlink';
import type { Piscina } from 'piscina';
import { type Failure, toFailure } from '../workers/failure.js';
import type { Report, SubtaskControl, WorkerTask } from '../workers/protocol.js';

// The build puts the entry beside this code.
const WORKER_ENTRY = fileURLToPath(new URL('./worker-entry.cjs', import.meta.url));

/** The worker threads of one run: one for each subtask, all reserved at once. */
export class ThreadPool {
  readonly #pool: Piscina;
  readonly #ports: MessagePort[] = [];
  #destroyed = false;

  static async start(threadCount: number): Promise<ThreadPool> {
    // Imported here, as every worker loads the library and none needs a pool.
    const { Piscina } = await import('piscina');
    return new ThreadPool(
      new Piscina({
        filename: WORKER_ENTRY,
        minThreads: threadCount,
        maxThreads: threadCount,
        concurrentTasksPerWorker: 1,
        maxQueue: 0,
        atomics: 'disabled',
        recordTiming: false,
      }),
    );
  }

  private constructor(pool: Piscina) {
    this.#pool = pool;
    // A thread that dies during its task is reported there; after it, nothing depends on it.
    pool.on('error', () => {});
  }

  /** Takes a thread. If it dies, that is reported, and the call under way returns. */
  reserve(report: Report): SubtaskControl {
    const { port1, port2 } = new MessageChannel();
    this.#ports.push(port1);
    const task: WorkerTask = { port: port2 };
    const death = this.#pool.run(task, { transferList: [port2] }).catch((error) => {
      if (!this.#destroyed) report(explainDeath(error));
    });
    port1.on('message', ({ failure }: { failure?: Failure }) => failure && report(failure));
    const remote = wrap<SubtaskControl>(port1 as unknown as Endpoint);
    return {
      load: (job, spec) => Promise.race([remote.load(job, spec), death]),
      run: () => Promise.race([remote.run(), death]),
    };
  }

  /** Ends every thread, whatever it is doing. */
  async destroy(): Promise<void> {
    this.#destroyed = true;
    for (const port of this.#ports) port.close();
    await this.#pool.destroy();
  }
}

function explainDeath(cause: Error): Failure {
  const code = /exited with code: (\d+)/.exec(cause.message)?.[1];
  if (code === undefined) return toFailure(cause);
  const message =
    `Its worker thread exited with code ${code}. In a job, process.exit() ends only one thread; ` +
    'throw an error to fail the job, or stop it from the caller.';
  return toFailure(new Error(message));
}
