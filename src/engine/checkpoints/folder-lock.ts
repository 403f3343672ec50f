import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { PlanError } from '../../core/errors.js';
import { Lease, removeLease } from '../../core/lease.js';
import { isElsewhere, newMark, parseMark } from '../../core/process-mark.js';

const LOCK_NAME = /^lock-(\d+-\d+-[\da-f-]+)$/;

/**
 * Claims a folder for one run, whose lease is a new folder in it. Each run makes its own and then
 * looks for others, so two that start together cannot both miss each other.
 */
export async function lockFolder(folder: string): Promise<Lease> {
  const own = join(folder, `lock-${newMark()}`);
  await mkdir(own);
  const lease = new Lease(own);
  try {
    for (const name of await readdir(folder)) {
      const [, mark] = LOCK_NAME.exec(name) ?? [];
      const path = join(folder, name);
      if (mark === undefined || path === own) continue;
      if (!(await lease.hasEnded(mark, path, { wait: true }))) throw inUse(folder, mark);
      await removeLease(path);
    }
    return lease;
  } catch (error) {
    await lease.release();
    throw error;
  }
}

function inUse(folder: string, mark: string): PlanError {
  const owner = parseMark(mark);
  const where = isElsewhere(owner) ? ' of another container, machine or user' : '';
  return new PlanError(
    `The checkpoint folder ${folder} is in use by another run, in process ${owner.pid}${where}. ` +
      'Wait for that run to end, or give this one a folder of its own.',
  );
}
