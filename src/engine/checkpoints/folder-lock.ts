import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PlanError } from '../../core/errors.js';
import { isRunning, processMark } from '../../core/process-mark.js';

const LOCK_NAME = /^lock-(\d+)-(\d+)-[\da-f-]+$/;

/**
 * Claims a folder for one run, and returns how to give it up. Each run writes a file of its own and
 * then looks for others, so two that start together cannot both miss each other.
 */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const own = `lock-${processMark()}-${crypto.randomUUID()}`;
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
