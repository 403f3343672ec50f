import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { crc32 } from 'node:zlib';

const OWN_START = String(Math.floor(performance.timeOrigin));
const MARK = /^(\d+)-(\d+)-(?:(\d{10})-)?/;

/** The process that made a file, as the file's name tells. */
export interface MarkedProcess {
  readonly pid: number;
  readonly start: string;
  /** Stands for the machine and container in which `pid` has its meaning. Version 0.1 gave none. */
  readonly scope: string | undefined;
}

let knownScope: string | undefined;

/** `PID-START-SCOPE-RANDOM`, for the names of files that a killed run would leave behind. */
export function newMark(): string {
  const start = startOf(process.pid) ?? OWN_START;
  return `${process.pid}-${start}-${ownScope()}-${crypto.randomUUID().slice(-12)}`;
}

export function parseMark(mark: string): MarkedProcess {
  const [, pid, start, scope] = MARK.exec(mark)!;
  return { pid: Number(pid), start, scope };
}

/** Whether the process is of another container or machine, so that its id says nothing here. */
export function isElsewhere({ scope }: MarkedProcess): boolean {
  return scope !== undefined && scope !== ownScope();
}

/** A process id comes round again, so the start time must match too where the system tells it. */
export function isRunning({ pid, start }: MarkedProcess): boolean {
  if (pid === process.pid && start === OWN_START) return true;
  if (process.platform === 'linux') return startOf(pid) === start;
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function ownScope(): string {
  return (knownScope ??= String(crc32(describeScope())).padStart(10, '0'));
}

/** The same text in two processes only if each can look the other up by its id. */
function describeScope(): string {
  if (process.platform !== 'linux') return hostname();
  // Without a /proc of its own pid namespace, a process can look up no other.
  if (fromProc(readlinkSync, 'self') !== String(process.pid)) return crypto.randomUUID();
  return [
    hostname(),
    fromProc(readFileSync, 'sys/kernel/random/boot_id'),
    fromProc(readlinkSync, 'self/ns/pid'),
    // A time namespace shifts start times, and /proc may hide the processes of other users.
    fromProc(readlinkSync, 'self/ns/time'),
    process.getuid!(),
  ].join();
}

/** When a live process started, where Linux tells. */
function startOf(pid: number): string | undefined {
  const status = fromProc(readFileSync, `${pid}/stat`);
  const fields = status?.slice(status.lastIndexOf(')') + 2).split(' ');
  return fields?.[0] === 'Z' ? undefined : fields?.[19];
}

function fromProc(read: (path: string, as: 'latin1') => string, name: string): string | undefined {
  try {
    return read(`/proc/${name}`, 'latin1');
  } catch (error) {
    // Any other failure, such as a lack of descriptors, does not show that a process is gone.
    const { code } = error as NodeJS.ErrnoException;
    if (['ENOENT', 'ESRCH', 'EACCES', 'EPERM', 'ERR_ACCESS_DENIED'].includes(code!))
      return undefined;
    throw error;
  }
}
