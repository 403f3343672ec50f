import { closeSync, constants, openSync, writeFileSync } from 'node:fs';
import { SharedLock } from '../../core/shared-lock.js';
import type { Host } from '../../operators/operator.js';
import type { Destination } from './targets.js';

/** One subtask's way to its sink's destination. */
export interface Outlet {
  /** Somebody may be reading as it is written. */
  readonly live: boolean;
  /** `header` is written first, if this place needs one and has none yet. */
  write(block: Uint8Array, header: () => Uint8Array): void;
  close(): void;
}

export function openOutlet(destination: Destination, { context, stdout }: Host): Outlet {
  if ('staged' in destination) {
    const index = context.subtaskIndex;
    return stagedOutlet(destination.staged[index], destination.parts || index === 0);
  }
  const { fd, words } = destination;
  return sharedOutlet(words, (bytes) =>
    fd === undefined ? stdout.write(bytes) : writeFileSync(fd, bytes),
  );
}

function stagedOutlet(path: string, needsHeader: boolean): Outlet {
  // Never creates: a file that has been discarded must stay gone.
  const fd = openSync(path, constants.O_WRONLY | constants.O_APPEND);
  return {
    live: false,
    write(block, header) {
      if (needsHeader) writeFileSync(fd, header());
      needsHeader = false;
      writeFileSync(fd, block);
    },
    close: () => closeSync(fd),
  };
}

function sharedOutlet(words: SharedArrayBuffer, put: (bytes: Uint8Array) => void): Outlet {
  const lock = new SharedLock(new Int32Array(words, 0, 1));
  const headed = new Int32Array(words, 4, 1);
  return {
    live: true,
    write(block, header) {
      lock.acquire(1);
      try {
        if (Atomics.exchange(headed, 0, 1) === 0) put(header());
        put(block);
      } finally {
        lock.release();
      }
    },
    close() {},
  };
}
