import { open } from 'node:fs/promises';

/** Makes the renames in a folder last. Not every system can open or sync one. */
export async function syncFolder(folder: string): Promise<void> {
  await open(folder, 'r')
    .then((handle) => handle.sync().finally(() => handle.close()))
    .catch(() => {});
}
