import { closeSync, fstatSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SharedLock } from '../../core/shared-lock.js';
import type { Host } from '../../operators/host.js';
import { writeAll } from '../standard-streams.js';
import { APPEND, stagedName } from './staging.js';
import type { Destination } from './targets.js';

/** One subtask's way to its sink's destination. */
export interface Outlet {
  /** Somebody may be reading as it is written. */
  readonly live: boolean;
  /** `header` is written first, if this place needs one and has none yet. */
  write(block: Uint8Array, header: () => Uint8Array): void;
  /** Tells the sink's publisher how much has been written. */
  note?(): number;
  close(): void;
}

export function openOutlet(
  destination: Destination,
  { subtaskIndex: index, stdout }: Host,
): Outlet {
  if ('staged' in destination) {
    const { staged, parts, resumed } = destination;
    const pathOf = (serial: number): string =>
      join(staged.folder, stagedName(staged, index, serial));
    if (parts && staged.checkpointing) return rollingOutlet(pathOf);
    return stagedOutlet(pathOf(0), parts || (index === 0 && !resumed));
  }
  const { fd, lock, headed } = destination;
  return sharedOutlet(new SharedLock(lock), headed, (bytes) =>
    fd === undefined ? stdout.write(bytes) : writeAll(fd, bytes),
  );
}

function stagedOutlet(path: string, needsHeader: boolean, flags: number | string = APPEND): Outlet {
  const fd = openSync(path, flags);
  return {
    live: false,
    write(block, header) {
      if (needsHeader) writeFileSync(fd, header());
      needsHeader = false;
      writeFileSync(fd, block);
    },
    note: () => fstatSync(fd).size,
    close: () => closeSync(fd),
  };
}

/** Completes a part at each checkpoint, and begins the next when there is something to put in it. */
function rollingOutlet(pathOf: (serial: number) => string): Outlet {
  let completed = 0;
  let part: Outlet | undefined;
  return {
    live: false,
    write(block, header) {
      part ??= stagedOutlet(pathOf(completed), true, completed === 0 ? APPEND : 'ax');
      part.write(block, header);
    },
    note() {
      if (!part) return completed;
      part.close();
      part = undefined;
      return ++completed;
    },
    close: () => part?.close(),
  };
}

function sharedOutlet(
  lock: SharedLock,
  headed: Int32Array,
  put: (bytes: Uint8Array) => void,
): Outlet {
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
