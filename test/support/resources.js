import { readdirSync } from 'node:fs';

/** Test options for what needs Linux's /proc. */
export const needsProc = { skip: process.platform !== 'linux' };

/** How many threads and descriptors this process has. */
export const resources = () => ({
  threads: readdirSync('/proc/self/task').length,
  descriptors: readdirSync('/proc/self/fd').length,
});
