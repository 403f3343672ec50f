import { Signal } from '../../core/flow.js';
import type { Key } from '../../core/key.js';
import { specialise } from '../../core/specialise.js';
import { KeyTable } from '../../state/key-table.js';
import type { KeyOf } from '../keyed.js';
import { type Emit, emitter, type Host } from '../host.js';
import type { Operator, OperatorDefinition } from '../operator.js';
import type { Aggregator } from './aggregators.js';
import { checkedTimestamp } from './engine.js';
import { gridOf } from './grid.js';
import { createPanes, Limit } from './panes.js';
import type { AlignedWindow } from './window.js';
import type { Windowing } from './window-operator.js';

/** What crosses the edge in place of some records of one key. */
export interface Partial {
  readonly key: Key;
  readonly acc: unknown;
}

export const keyOfPartial: KeyOf = (partial) => (partial as Partial).key;

function combinerKernel(
  { fail }: Host,
  emit: Emit,
  keyOf: KeyOf,
  { first, add }: Aggregator,
  newTable: () => KeyTable<unknown>,
): Operator {
  let table = newTable();
  let records = 0;
  let resting = 0;

  function emitAll(): void {
    const { keys, values } = table;
    table = newTable();
    records = 0;
    for (let slot = 0; slot < keys.length; slot++) {
      emit({ key: keys[slot], acc: values[slot] });
    }
  }

  function addKey(key: Key, record: unknown): void {
    if (table.add(key, first(record)) < Limit.Keys) return;
    if (records < Limit.Keys * 2) resting = Limit.Rest;
    emitAll();
  }

  return {
    push(record) {
      try {
        const key = keyOf(record);
        if (resting > 0) {
          resting--;
          return emit({ key, acc: first(record) });
        }
        if (records < Limit.Keys * 2) records++;
        const slot = table.find(key);
        if (slot < 0) addKey(key, record);
        else table.values[slot] = add(table.values[slot], record);
      } catch (error) {
        throw fail(error);
      }
    },
    unsavedEntries: () => table.size,
    beforeBarrier: emitAll,
    end: emitAll,
  };
}

function paneCombiner(
  host: Host,
  keyOf: KeyOf,
  aggregator: Aggregator,
  window: AlignedWindow,
  { lateness }: Windowing,
): Operator {
  const { ownTime } = host;
  const emit = emitter(host);
  const onLate = lateness.policy.handlerFor(host);
  const grid = specialise(gridOf)(window);
  const panes = createPanes(host, { ...aggregator, keyOf }, grid, {
    mayRest: true,
    spill({ first, timestamp, table: { keys, values } }) {
      // These records were in time, however far the watermark has come since.
      host.time = ownTime.set(timestamp, Math.min(host.watermark, grid.dueAt(first) - 1));
      for (let slot = 0; slot < keys.length; slot++) emit({ key: keys[slot], acc: values[slot] });
    },
    bypass(record, time) {
      const timestamp = checkedTimestamp(record, time);
      const watermark = Math.max(time.watermark, host.watermark);
      const last = grid.lastAt(timestamp);
      if (grid.firstAt(timestamp) <= last && grid.dueAt(last) > watermark) {
        host.out.push({ key: keyOf(record), acc: aggregator.first(record) }, time);
      } else if (timestamp <= watermark) {
        onLate(record, time, watermark);
      }
    },
  });
  const spillAll = (): void => panes.spillDue(Infinity);
  return {
    push: panes.push,
    onWatermark: panes.spillDue,
    signal(kind, value) {
      // Time goes on without an idle subtask, and would close the windows of what it holds.
      if (kind === Signal.Idle) spillAll();
      host.out.signal(kind, value);
    },
    unsavedEntries: panes.size,
    beforeBarrier: spillAll,
    end: spillAll,
  };
}

/** Folds records before the keyBy edge, in bounded memory, so that a hot key does not pin one core. */
export function combiner(
  keyOf: KeyOf,
  aggregator: Aggregator,
  windowing: Windowing,
): OperatorDefinition {
  const { window } = windowing;
  return {
    name: 'Combine',
    onlyReads: aggregator.onlyReads,
    keepsInput: !aggregator.onlyReads,
    create: (host) =>
      window.kind === 'aligned'
        ? paneCombiner(host, keyOf, aggregator, window, windowing)
        : specialise(combinerKernel)(host, emitter(host), keyOf, aggregator, () => new KeyTable()),
  };
}

/** The aggregator for the far side of the edge, whose records are partials. */
export function mergingPartials(aggregator: Aggregator): Aggregator {
  return {
    ...aggregator,
    first: (partial) => (partial as Partial).acc,
    add: (acc, partial) => aggregator.merge(acc, (partial as Partial).acc),
  };
}
