import { utimesSync } from 'node:fs';
import { open, rm, stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { clockMs } from './clock.js';
import { isElsewhere, isRunning, parseMark } from './process-mark.js';
import { ignoring, unlessMissing } from './system-errors.js';

const RENEW_MS = 500;
const EXPIRY_MS = 5000;
const POLL_MS = 100;

/**
 * A file or folder that shows other runs that this one is alive. Where they can, they look up its
 * process. From another container or machine they go by the lease's time, which this run renews.
 *
 * A run that is paused cannot renew, and may be taken for dead. So whoever takes over first removes
 * the lease, and its owner must change nothing that they share once it is gone.
 */
export class Lease {
  readonly path: string;
  readonly #timer: NodeJS.Timeout;

  /** `path` has just been made, under a name that holds a mark of this run. */
  constructor(path: string) {
    this.path = path;
    this.#timer = setInterval(() => this.#renew(), RENEW_MS).unref();
  }

  /** Throws if another run has taken over. */
  check(): void {
    if (this.#renew()) return;
    throw new Error(
      `its lease ${this.path} is gone. A run in another container or on another machine takes over ` +
        `when this one is paused or blocked for ${EXPIRY_MS / 1000} seconds. Let that run finish, or start this one again.`,
    );
  }

  /**
   * Whether the run with this mark and lease is over. For one elsewhere that shows only when its
   * lease is renewed or expires; without `wait`, it counts as alive until then.
   */
  async hasEnded(mark: string, path: string, { wait }: { wait: boolean }): Promise<boolean> {
    const owner = parseMark(mark);
    // A mark with no scope comes with no lease.
    if (owner.scope === undefined) return !isRunning(owner);
    const first = await freshStat(path);
    if (first === undefined) return true;
    if (!isElsewhere(owner)) return !isRunning(owner);

    // The file system sets both change times, so the clocks of two machines need not agree.
    this.check();
    const ageMs = Math.max(0, (await stat(this.path)).ctimeMs - first.ctimeMs);
    const deadline = clockMs() + EXPIRY_MS - ageMs;
    for (;;) {
      const expired = clockMs() >= deadline;
      const latest = await freshStat(path);
      if (latest?.mtimeMs !== first.mtimeMs) return latest === undefined;
      if (expired || !wait) return expired;
      await sleep(POLL_MS);
    }
  }

  async release(): Promise<void> {
    clearInterval(this.#timer);
    await removeLease(this.path);
  }

  /** Whether the lease is still there. Synchronous, as Node's pool may be full of slow calls. */
  #renew(): boolean {
    try {
      const now = new Date();
      utimesSync(this.path, now, now);
      return true;
    } catch (error) {
      // After any other failure the lease merely ages, until a later renewal works.
      return !['ENOENT', 'ESTALE'].includes((error as NodeJS.ErrnoException).code!);
    }
  }
}

export function removeLease(path: string): Promise<void> {
  // Its owner may wake, and put a file in it meanwhile.
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}

/** NFS answers `stat` from a cache, which opening the file refreshes. */
async function freshStat(path: string) {
  await (await ignoring(['ENOENT', 'EACCES', 'EPERM', 'EISDIR'], open(path)))?.close();
  return unlessMissing(stat(path));
}
