import { writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { nonBlocking } from '../core/non-blocking.js';
import { SharedLock } from '../core/shared-lock.js';

const FLUSH_AT_CHARACTERS = 1 << 15;
const nap = new Int32Array(new SharedArrayBuffer(4));

const ERASE_LINE = '\r\x1b[K';

export const enum StreamWord {
  /** One for stdout and stderr together, since they are often the same pipe. */
  Lock,
  /** A `Cursor`. */
  Cursor,
  Count,
}

/** What stands on the terminal's last line. */
const enum Cursor {
  Nothing,
  Status,
  UnfinishedLine,
}

/** What one job's threads need in order to share the process's standard streams. */
export interface StreamSharing {
  /** By `StreamWord`. */
  readonly words: Int32Array;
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
  /** Left out unless it writes to a terminal. */
  readonly #words: Int32Array | undefined;
  #text = '';

  constructor(fd: 1 | 2, { words, owner }: StreamSharing, onClosed: () => void) {
    this.#fd = fd;
    this.#lock = new SharedLock(words, StreamWord.Lock);
    this.#words = isatty(fd) ? words : undefined;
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
      if (bytes.length > 0) this.#makeWay(bytes);
      writeAll(this.#fd, bytes);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
      this.#onClosed();
    } finally {
      this.#lock.release();
    }
  }

  #makeWay(bytes: Uint8Array): void {
    const words = this.#words;
    if (words === undefined) return;
    if (words[StreamWord.Cursor] === Cursor.Status) writeAll(2, Buffer.from(ERASE_LINE));
    words[StreamWord.Cursor] = bytes.at(-1) === 0x0a ? Cursor.Nothing : Cursor.UnfinishedLine;
  }
}

/** Draws a line on stderr, a terminal, that gives way to all other output. '' erases it. Never waits. */
export function showStatus({ words, owner }: StreamSharing, text: string): void {
  const lock = new SharedLock(words, StreamWord.Lock);
  if (!lock.tryAcquire(owner)) return;
  try {
    const cursor = words[StreamWord.Cursor];
    if (cursor === Cursor.UnfinishedLine || (cursor === Cursor.Nothing && text === '')) return;
    writeAll(2, Buffer.from(ERASE_LINE + text));
    words[StreamWord.Cursor] = text === '' ? Cursor.Nothing : Cursor.Status;
  } finally {
    lock.release();
  }
}

/** Also for a descriptor that does not block. */
export function writeAll(fd: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length;) {
    try {
      done += writeSync(nonBlocking(fd), bytes, done);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      // The pipe is full, and Node offers no way to wait for it.
      Atomics.wait(nap, 0, 0, 1);
    }
  }
}
