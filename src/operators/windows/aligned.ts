import type { Push } from '../../core/flow.js';
import { specialise } from '../../core/specialise.js';
import type { WindowBounds } from '../context.js';
import { KeyTable } from '../../state/key-table.js';
import { TimeQueue } from '../../state/time-queue.js';
import {
  checkedTimestamp,
  type Engine,
  type EngineSetup,
  type Lateness,
  type WindowInput,
} from './engine.js';
import { type Grid, gridOf } from './grid.js';
import { createPanes, type Pane } from './panes.js';
import type { AlignedWindow } from './window.js';

/** All keys share a window's table and its one place in the queue, so no key needs a timer. */
interface OpenWindow {
  readonly index: number;
  readonly bounds: WindowBounds;
  readonly table: KeyTable<unknown>;
  /** It is kept only for allowed lateness. */
  fired: boolean;
}

interface SavedWindow {
  readonly start: number;
  readonly fired: boolean;
  readonly acc: unknown;
}

function alignedKernel(
  { host, aggregator: { onlyReads }, fire, onLate }: EngineSetup,
  { keyOf, first: begin, add }: WindowInput,
  { firstAt, lastAt, dueAt }: Grid,
  { allowedMs }: Lateness,
  windowAt: (index: number, watermark: number) => OpenWindow,
  timestampOf: typeof checkedTimestamp,
  held: { entries: number },
): Push {
  const { copy } = host;
  return (record, time) => {
    try {
      const timestamp = timestampOf(record, time);
      const watermark = Math.max(time.watermark, host.watermark);
      const first = firstAt(timestamp);
      const last = lastAt(timestamp);
      if (first > last || dueAt(last) + allowedMs <= watermark) {
        if (timestamp + allowedMs <= watermark) onLate(record, time, watermark);
        return;
      }
      const key = keyOf(record);
      // The latest window comes first, as in Flink.
      for (let index = last, more = true; more; index--) {
        more = index > first && dueAt(index - 1) + allowedMs > watermark;
        const own = more && !onlyReads ? copy(record) : record;
        const { table, fired, bounds } = windowAt(index, host.watermark);
        let slot = table.find(key);
        if (slot >= 0) table.values[slot] = add(table.values[slot], own);
        else {
          slot = table.add(key, begin(own));
          held.entries++;
        }
        if (!fired) continue;
        host.ownTime.watermark = time.watermark;
        fire(table.keys[slot]!, table.values[slot], bounds, true);
      }
    } catch (error) {
      throw host.fail(error);
    }
  };
}

/** Tumbling and sliding windows. */
export function alignedEngine(
  setup: EngineSetup,
  window: AlignedWindow,
  lateness: Lateness,
): Engine {
  const { host, inputs, aggregator, fire } = setup;
  const { allowedMs } = lateness;
  const grid = specialise(gridOf)(window);
  const windows = new Map<number, OpenWindow>();
  const unfired = new TimeQueue<OpenWindow>();
  const kept = new TimeQueue<OpenWindow>();
  /** The keys of all open windows. */
  const held = { entries: 0 };
  let recent: OpenWindow | undefined;

  /** A window that is new counts as fired if `watermark` has passed it. */
  function windowAt(index: number, watermark = -Infinity): OpenWindow {
    if (recent !== undefined && recent.index === index) return recent;
    return (recent = windows.get(index) ?? openWindow(index, watermark));
  }

  function openWindow(index: number, watermark: number): OpenWindow {
    const start = grid.startOf(index);
    const due = grid.dueAt(index);
    const bounds = Object.freeze({ start, end: due + 1 });
    const opened = {
      index,
      bounds,
      table: new KeyTable(recent?.table),
      fired: due <= watermark,
    };
    windows.set(index, opened);
    unfired.add(due, opened);
    return opened;
  }

  function spill({ first, last, table: { keys, values } }: Pane): void {
    for (let index = first; index <= last; index++) {
      const { table } = windowAt(index);
      held.entries -= table.size;
      for (let from = 0; from < keys.length; from++) {
        const slot = table.find(keys[from]);
        if (slot < 0) table.add(keys[from], values[from]);
        else table.values[slot] = aggregator.merge(table.values[slot], values[from]);
      }
      held.entries += table.size;
    }
  }

  function close({ index, table }: OpenWindow): void {
    held.entries -= table.size;
    windows.delete(index);
    recent = undefined;
  }

  const pushes = inputs.map((input) =>
    specialise(alignedKernel)(setup, input, grid, lateness, windowAt, checkedTimestamp, held),
  );
  // Accumulators that are plain numbers can be shared between windows.
  const panes =
    aggregator.onlyReads && window.sizeMs > window.slideMs && allowedMs === 0
      ? createPanes(host, inputs[0], grid, { spill, bypass: pushes[0], mayRest: false })
      : undefined;

  host.state.keep('aligned windows', {
    kind: 'keyed',
    save(add) {
      panes?.spillDue(Infinity);
      for (const {
        bounds: { start },
        fired,
        table,
      } of windows.values()) {
        table.each((key, acc) => add(key, { start, fired, acc } satisfies SavedWindow));
      }
    },
    restore(key, entry) {
      const { start, fired, acc } = entry as SavedWindow;
      const restored = windowAt(grid.lastAt(start));
      // Should the old subtasks differ, firing twice is better than never.
      restored.fired = fired && (restored.fired || restored.table.size === 0);
      restored.table.add(key, acc);
      held.entries++;
    },
    size: () => held.entries + (panes?.size() ?? 0),
  });

  return {
    pushes: panes ? [panes.push] : pushes,
    onWatermark(watermark) {
      panes?.spillDue(watermark);
      while (unfired.hasDue(watermark)) {
        const due = unfired.take();
        const { keys, values } = due.table;
        const closesAt = due.bounds.end - 1 + allowedMs;
        const stays = closesAt > watermark;
        if (!due.fired) {
          for (let slot = 0; slot < keys.length; slot++)
            fire(keys[slot]!, values[slot], due.bounds, stays);
        }
        due.fired = true;
        if (stays) kept.add(closesAt, due);
        else close(due);
      }
      while (kept.hasDue(watermark)) close(kept.take());
    },
  };
}
