import { closeSync, constants, createReadStream, fstatSync, openSync, read } from 'node:fs';
import type { Readable } from 'node:stream';

/** An input that can be read only once: stdin, a pipe or a device. */
export interface Pipe {
  readonly descriptor: number;
  /** Set by whoever takes on closing the descriptor. */
  readonly taken: Int32Array;
}

const STDIN = 0;

/**
 * Runs on the calling thread. A worker closes the descriptors that it opened when it exits, even
 * one that a libuv handle has closed already and that now belongs to something else.
 */
export function reservePipe(path?: string): Pipe {
  // Opening a FIFO would otherwise wait for its writer.
  const descriptor =
    path === undefined ? STDIN : openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return { descriptor, taken: new Int32Array(new SharedArrayBuffer(4)) };
}

/** Closes a pipe that no subtask came to read. */
export function releasePipe({ descriptor, taken }: Pipe): void {
  if (Atomics.exchange(taken, 0, 1) === 0 && descriptor !== STDIN) closeSync(descriptor);
}

/** @internal Reads through a libuv handle where a read could block: such a thread could not be ended. */
export function openPipe({ descriptor: fd, taken }: Pipe): Readable {
  Atomics.store(taken, 0, 1);
  const tty: typeof import('node:tty') = process.getBuiltinModule('node:tty');
  if (tty.isatty(fd)) return new tty.ReadStream(fd);
  const stats = fstatSync(fd);
  if (stats.isFile() || stats.isCharacterDevice() || stats.isDirectory()) {
    // Destroying a file stream closes its descriptor, and stdin is not ours to close.
    const fs = fd === STDIN ? { read, close: (_: number, done: () => void) => done() } : undefined;
    return createReadStream('', { fd, fs });
  }
  const net: typeof import('node:net') = process.getBuiltinModule('node:net');
  return new net.Socket({ fd, readable: true, writable: false });
}
