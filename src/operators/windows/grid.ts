import type { AlignedWindow } from './window.js';

/** The arithmetic of tumbling and sliding windows, which are known by number. */
export interface Grid {
  /** The first and last windows that hold a time. In a gap between windows, first > last. */
  firstAt(timestamp: number): number;
  lastAt(timestamp: number): number;
  startOf(index: number): number;
  /** The watermark that fires a window: its end less one. */
  dueAt(index: number): number;
}

/** To be specialised. */
export function gridOf({ sizeMs, slideMs, offsetMs }: AlignedWindow): Grid {
  return {
    firstAt: (timestamp) => Math.floor((timestamp - offsetMs - sizeMs) / slideMs) + 1,
    lastAt: (timestamp) => Math.floor((timestamp - offsetMs) / slideMs),
    // Adding 0 turns -0 into 0.
    startOf: (index) => index * slideMs + offsetMs + 0,
    dueAt: (index) => index * slideMs + offsetMs + sizeMs - 1,
  };
}
