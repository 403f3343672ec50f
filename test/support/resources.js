import { readdirSync, readFileSync } from 'node:fs';

/** Test options for what needs Linux's /proc. */
export const needsProc = { skip: process.platform !== 'linux' };

const PF_EXITING = 4;

/** Linux lists a thread that has been joined until it next gets a core to finish on. */
function isAlive(thread) {
  try {
    const stat = readFileSync(`/proc/self/task/${thread}/stat`, 'latin1');
    const flags = Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[6]);
    return (flags & PF_EXITING) === 0;
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return false;
    throw error;
  }
}

/** How many threads and descriptors this process has. */
export const resources = () => ({
  threads: readdirSync('/proc/self/task').filter(isAlive).length,
  descriptors: readdirSync('/proc/self/fd').length,
});
