import { checkInteger } from '../../core/checks.js';
import type { Push, Time } from '../../core/flow.js';
import type { Key } from '../../core/key.js';
import { specialise } from '../../core/specialise.js';
import type { Engine, EngineSetup } from './engine.js';

/** After every `slide` records of a key, a window of its last `size`. */
export interface CountWindow {
  readonly kind: 'count';
  readonly size: number;
  readonly slide: number;
}

export function countWindow(size: number, slide = size): CountWindow {
  return {
    kind: 'count',
    size: checkInteger("countWindow's size", size, 1),
    slide: checkInteger("countWindow's slide", slide, 1),
  };
}

interface Progress {
  /** Records since the last firing. */
  seen: number;
  /** The accumulator; where windows overlap, the records themselves. */
  held: unknown;
}

function countKernel(
  { host, inputs: [{ keyOf, first, add }], aggregator: { onlyReads }, fire }: EngineSetup,
  { size, slide }: CountWindow,
): Push {
  const table = host.state.table<Progress>('count windows');
  const overlaps = slide < size;

  /** Folds a window's records, and keeps those that the next window needs. */
  function foldHeld(progress: Progress): unknown {
    const records = progress.held as unknown[];
    let acc: unknown;
    for (let i = 0; i < records.length; i++) {
      const record = onlyReads ? records[i] : host.copy(records[i]);
      acc = i === 0 ? first(record) : add(acc, record);
    }
    records.splice(0, records.length - (size - slide));
    progress.seen = 0;
    return acc;
  }

  function complete(key: Key, slot: number, { timestamp, watermark }: Time): void {
    const progress = table.values[slot];
    const acc = overlaps ? foldHeld(progress) : progress.held;
    if (!overlaps) table.delete(slot);
    // As in Flink, a window that has no end in time gives the greatest timestamp.
    host.ownTime.set(Number.isNaN(timestamp) ? NaN : Infinity, watermark);
    fire(key, acc, undefined, false);
  }

  return (record, time) => {
    try {
      const key = keyOf(record);
      let slot = table.find(key);
      if (slot < 0) slot = table.add(key, { seen: 0, held: overlaps ? [] : undefined });
      const progress = table.values[slot];
      const position = progress.seen++ - (slide - size);
      if (overlaps) (progress.held as unknown[]).push(record);
      else if (position === 0) progress.held = first(record);
      else if (position > 0) progress.held = add(progress.held, record);
      if (progress.seen >= slide) complete(table.keys[slot]!, slot, time);
    } catch (error) {
      throw host.fail(error);
    }
  };
}

export function countEngine(setup: EngineSetup, window: CountWindow): Engine {
  return { pushes: [specialise(countKernel)(setup, window)] };
}
