// A worker that blocks in a write to a full pipe cannot be ended. Node keeps the standard streams
// from blocking, but that flag is shared, and starting a child that inherits them clears it.
import { constants, fstatSync, openSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

const prepared: (() => number)[] = [];

/** The descriptor for one write to `fd`. For a worker's stdout or stderr, a full pipe then gives EAGAIN. */
export function nonBlocking(fd: number): number {
  return isMainThread || fd > 2 ? fd : (prepared[fd] ??= prepare(fd))();
}

function prepare(fd: number): () => number {
  const stats = fstatSync(fd);
  if (process.platform === 'win32' || !(stats.isFIFO() || stats.isSocket())) return () => fd;
  try {
    // Opened again, a pipe has flags of its own, and the child's stay as it expects them.
    const own = openSync(`/proc/self/fd/${fd}`, constants.O_WRONLY | constants.O_NONBLOCK);
    return () => own;
  } catch {
    // That takes Linux, and no socket can be opened again. So set the shared flag before each write.
    return flagSetter(fd);
  }
}

function flagSetter(fd: number): () => number {
  try {
    // Loaded on demand, as every thread of every job loads this module.
    const { Socket } = process.getBuiltinModule('node:net');
    const socket = new Socket({ fd, readable: false }).unref();
    const handle = Reflect.get(socket, '_handle') as { setBlocking(on: boolean): void };
    return () => (handle.setBlocking(false), fd);
  } catch {
    // Node wraps no datagram socket, and none that this thread has wrapped already.
    return () => fd;
  }
}
