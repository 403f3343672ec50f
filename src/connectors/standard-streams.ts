import { writeSync } from 'node:fs';
import { SharedLock } from '../core/shared-lock.js';

const FLUSH_AT_CHARACTERS = 1 << 15;
const nap = new Int32Array(new SharedArrayBuffer(4));

/** What one job's threads need in order to share the process's standard streams. */
export interface StreamSharing {
  /** One word for stdout and stderr together, since they are often the same pipe. */
  readonly lockWord: Int32Array;
  /** Names the job, so that the lock can be freed if one of its threads dies with it. */
  readonly owner: number;
}

/**
 * Writes straight to a file descriptor, one thread at a time. A worker's own `process.stdout` goes
 * through the main thread: it stalls while the worker is busy, and is lost when the worker ends.
 */
export class StandardStream {
  readonly #fd: number;
  readonly #lock: SharedLock;
  readonly #owner: number;
  readonly #onClosed: () => void;
  #text = '';

  constructor(fd: 1 | 2, { lockWord, owner }: StreamSharing, onClosed: () => void) {
    this.#fd = fd;
    this.#lock = new SharedLock(lockWord);
    this.#owner = owner;
    this.#onClosed = onClosed;
  }

  /** Buffers whole lines until `flush`. */
  append(lines: string): void {
    this.#text += lines;
    if (this.#text.length >= FLUSH_AT_CHARACTERS) this.flush();
  }

  flush(): void {
    if (this.#text === '') return;
    const bytes = Buffer.from(this.#text);
    this.#text = '';
    this.write(bytes);
  }

  write(bytes: Uint8Array): void {
    this.flush();
    this.#lock.acquire(this.#owner);
    try {
      writeAll(this.#fd, bytes);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
      this.#onClosed();
    } finally {
      this.#lock.release();
    }
  }
}

/** Also for a descriptor that does not block. */
export function writeAll(fd: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length;) {
    try {
      done += writeSync(fd, bytes, done);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      // The pipe is full, and Node offers no way to wait for it.
      Atomics.wait(nap, 0, 0, 1);
    }
  }
}
