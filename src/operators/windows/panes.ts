import type { Push } from '../../core/flow.js';
import { specialise } from '../../core/specialise.js';
import { KeyTable } from '../../state/key-table.js';
import type { Host } from '../host.js';
import { TimeQueue } from '../../state/time-queue.js';
import type { WindowInput } from './engine.js';
import type { Grid } from './grid.js';

/** A stretch of time whose records all belong to the same windows, folded by key. */
export interface Pane {
  readonly first: number;
  readonly last: number;
  /** Some time within it. */
  readonly timestamp: number;
  readonly table: KeyTable<unknown>;
}

export interface PaneOutlet {
  /** Takes a pane that is given up. None of its windows has fired. */
  spill(pane: Pane): void;
  /** Takes a record that is not folded: a window of it is due, it has none, or folding does not pay. */
  readonly bypass: Push;
  /** Whether `bypass` is the cheaper way for keys that seldom repeat. */
  readonly mayRest: boolean;
}

export interface Panes {
  readonly push: Push;
  /** Spills the panes whose first window is due. */
  spillDue(watermark: number): void;
  size(): number;
}

export const enum Limit {
  Keys = 1 << 17,
  /** How many records pass unfolded after so many keys came without halving them. */
  Rest = 1 << 21,
  /** An empty pane takes the memory of about this many keys. */
  PaneWeight = 8,
}

function panesKernel(
  host: Host,
  { keyOf, first: begin, add }: WindowInput,
  { firstAt, lastAt, dueAt }: Grid,
  { spill, bypass, mayRest }: PaneOutlet,
  queue: TimeQueue<Pane>,
  newTable: (like?: KeyTable<unknown>) => KeyTable<unknown>,
): Panes {
  /** By first + last, which grows from each pane to the next. */
  const panes = new Map<number, Pane>();
  let recent: Pane | undefined;
  let held = 0;
  let added = 0;
  let folded = 0;
  let resting = 0;

  function paneAt(first: number, last: number, timestamp: number): Pane {
    let pane = panes.get(first + last);
    if (pane === undefined) {
      pane = { first, last, timestamp, table: newTable(recent?.table) };
      panes.set(first + last, pane);
      queue.add(dueAt(first), pane);
      held += Limit.PaneWeight;
    }
    return (recent = pane);
  }

  function spillDue(watermark: number): void {
    while (queue.hasDue(watermark)) {
      const pane = queue.take();
      panes.delete(pane.first + pane.last);
      held -= pane.table.size + Limit.PaneWeight;
      recent = undefined;
      spill(pane);
    }
  }

  function keyAdded(): void {
    if (mayRest && ++added >= Limit.Keys) {
      if (folded < Limit.Keys) resting = Limit.Rest;
      added = folded = 0;
    }
    if (++held >= Limit.Keys) spillDue(Infinity);
  }

  return {
    push(record, time) {
      try {
        const { timestamp } = time;
        const first = firstAt(timestamp);
        const last = lastAt(timestamp);
        const due = dueAt(first);
        const open = due > time.watermark && due > host.watermark && due < Infinity;
        if (!open || first > last) return bypass(record, time);
        if (resting > 0) {
          resting--;
          return bypass(record, time);
        }
        const { table } =
          recent !== undefined && recent.first === first && recent.last === last
            ? recent
            : paneAt(first, last, timestamp);
        const key = keyOf(record);
        const slot = table.find(key);
        if (slot < 0) {
          table.add(key, begin(record));
          return keyAdded();
        }
        table.values[slot] = add(table.values[slot], record);
        if (folded < Limit.Keys) folded++;
      } catch (error) {
        throw host.fail(error);
      }
    },
    spillDue,
    size: () => held,
  };
}

/** Folds each record once, however many windows it is in. Its memory is bounded. */
export function createPanes(host: Host, input: WindowInput, grid: Grid, outlet: PaneOutlet): Panes {
  return specialise(panesKernel)(
    host,
    input,
    grid,
    outlet,
    new TimeQueue(),
    (like) => new KeyTable(like),
  );
}
