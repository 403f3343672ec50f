import { readFileSync } from 'node:fs';

const OWN_START = String(Math.floor(performance.timeOrigin));

/** `PID-START`, for the names of files that a killed process would leave behind. */
export function processMark(): string {
  return `${process.pid}-${startOf(process.pid) ?? OWN_START}`;
}

/** A process id comes round again, above all in containers, so the start time must match too. */
export function isRunning(pid: number, start: string): boolean {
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
