import { constants } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const RETRY_MS = 20;

/**
 * Waits for a FIFO to have a reader, or gives `undefined` once the job is halted. Nothing can
 * interrupt a blocking open or write, so the descriptor never blocks.
 */
export async function openFifo(
  path: string,
  isHalted: () => boolean,
): Promise<FileHandle | undefined> {
  while (!isHalted()) {
    try {
      return await open(path, constants.O_WRONLY | constants.O_NONBLOCK);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENXIO') throw error;
    }
    await sleep(RETRY_MS);
  }
  return undefined;
}
