import { readFileSync } from 'node:fs';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PlanError } from '../../core/errors.js';

const LOCK_NAME = /^lock-(\d+)-(\d+)-[\da-f-]+$/;

/**
 * Claims a folder for one run, and returns how to give it up. Each run writes a file of its own and
 * then looks for others, so two that start together cannot both miss each other.
 */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const own = `lock-${process.pid}-${startOf(process.pid) ?? OWN_START}-${crypto.randomUUID()}`;
  const unlock = (): Promise<void> => rm(join(folder, own), { force: true });
  await writeFile(join(folder, own), '');
  for (const name of await readdir(folder)) {
    const [, pid, start] = LOCK_NAME.exec(name) ?? [];
    if (pid === undefined || name === own) continue;
    if (isRunning(Number(pid), start)) {
      await unlock();
      throw new PlanError(
        `The checkpoint folder ${folder} is in use by another run, in process ${pid}. ` +
          'Wait for that run to end, or give this one a folder of its own.',
      );
    }
    await rm(join(folder, name), { force: true });
  }
  return unlock;
}

const OWN_START = String(Math.floor(performance.timeOrigin));

/** A process id comes round again, above all in containers, so the start time must match too. */
function isRunning(pid: number, start: string): boolean {
  if (process.platform === 'linux') return startOf(pid) === start;
  if (pid === process.pid) return start === OWN_START;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** When a live process started, where Linux tells. */
function startOf(pid: number): string | undefined {
  try {
    const status = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = status.slice(status.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    return undefined;
  }
}
