import { mkdir, open, rmdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf } from './errors.js';
import { ignoring, withCodeOf } from './system-errors.js';

/** Windows syncs no folder. */
const ON_WINDOWS = process.platform === 'win32' ? ['EPERM'] : [];
/** The system opens no folder, or lets us write to this one but not read it. */
const CANNOT_OPEN = ['EISDIR', 'EACCES', ...ON_WINDOWS];
/** The file system has no way to sync a folder. */
const CANNOT_SYNC = ['EINVAL', 'ENOTSUP', 'ENOSYS', 'EBADF', 'EISDIR', ...ON_WINDOWS];

/** Makes the names in a folder outlast a power cut, on every system that has a way to. */
export async function syncFolder(folder: string): Promise<void> {
  try {
    const handle = await ignoring(CANNOT_OPEN, open(folder, 'r'));
    if (handle) await ignoring(CANNOT_SYNC, handle.sync()).finally(() => handle.close());
  } catch (cause) {
    throw withCodeOf(cause, `the folder ${folder} cannot be synced to disk (${messageOf(cause)})`);
  }
}

/**
 * Makes a folder, by its absolute path, and those above it, so that they outlast a power cut.
 * Returns how to remove the new ones again, as far as they are empty.
 */
export async function makeFolder(folder: string): Promise<() => Promise<void>> {
  const first = await mkdir(folder, { recursive: true });
  const made: string[] = [];
  for (let path = folder; first && path.length >= first.length; path = dirname(path)) {
    made.push(path);
  }
  const unmake = async (): Promise<void> => {
    for (const path of made) await rmdir(path).catch(() => {});
  };
  try {
    for (const path of made) await syncFolder(dirname(path));
  } catch (error) {
    // The next run would find them there, and take them for synced.
    await unmake();
    throw error;
  }
  return unmake;
}
