import { ThreadPool } from './thread-pool.js';
import type { WorkerSupply } from './threads.js';

interface Idle {
  readonly pool: ThreadPool;
  /** What a run must have in common with the last one, to use its threads. */
  readonly fit: string;
  readonly expiry: NodeJS.Timeout;
  readonly end: () => void;
}

/** Ends each idle pool of the process. Node itself would stop their threads with no `exit` event. */
const enders = new Set<() => void>();
const endAll = (): void => enders.forEach((end) => end());

/** One job's threads between runs. A run takes a whole pool, so runs that overlap share nothing. */
export class WarmThreads {
  readonly #idle = new Set<Idle>();

  supply(keepAliveMs: number, maxHeapMb?: number): WorkerSupply {
    return async (count) => {
      // A thread has a copy of the environment as it was when the thread started.
      const fit = JSON.stringify([count, maxHeapMb, process.env]);
      const pool = this.#take(fit) ?? (await ThreadPool.start(count, maxHeapMb));
      return {
        reserve: (...given) => pool.reserve(...given),
        release: async (clean, onEnded) => {
          if (!clean || !(await pool.vacate())) return pool.release(false, onEnded);
          const end = (): void => void this.#remove(idle).release(true, onEnded);
          const idle = { pool, fit, expiry: setTimeout(end, keepAliveMs).unref(), end };
          this.#idle.add(idle);
          if (enders.size === 0) process.on('beforeExit', endAll);
          enders.add(end);
        },
      };
    };
  }

  /** The most recently used first, so that pools left from a burst of runs expire. */
  #take(fit: string): ThreadPool | undefined {
    for (const idle of [...this.#idle].reverse()) {
      if (!idle.pool.isIntact) idle.end();
      else if (idle.fit === fit) return this.#remove(idle);
    }
    return undefined;
  }

  #remove(idle: Idle): ThreadPool {
    clearTimeout(idle.expiry);
    this.#idle.delete(idle);
    enders.delete(idle.end);
    if (enders.size === 0) process.off('beforeExit', endAll);
    return idle.pool;
  }
}
