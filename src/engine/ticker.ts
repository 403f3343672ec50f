import { Attention } from '../core/flow.js';
import { Activity, type Board, Gauge } from '../workers/board.js';

const TICK_MS = 4;
const IDLE_TICK_MS = 40;

/** By node id: how often a busy subtask was found in that node. */
export type Profile = Map<number, number>;

/**
 * Nudges busy subtasks every few milliseconds, so that they notice when their records turn slow
 * without reading a clock for each. Notes where each one is. Its timer also keeps the process alive.
 * Returns how to stop it.
 */
export function startTicker(board: Board, profile: Profile): () => void {
  const gauges = Array.from({ length: board.subtaskCount }, (_, id) => board.gauges(id));
  const attention = gauges.map((_, id) => board.attention(id));
  let timer = setTimeout(tick, TICK_MS);
  let lastRecords = 0;

  function tick(): void {
    let records = 0;
    let busy = false;
    gauges.forEach((gauge, id) => {
      records += gauge[Gauge.RecordsIn];
      if (gauge[Gauge.Activity] !== Activity.Busy) return;
      busy = true;
      const node = attention[id][Attention.Node];
      profile.set(node, (profile.get(node) ?? 0) + 1);
      board.nudge(id);
    });
    timer = setTimeout(tick, busy || records !== lastRecords ? TICK_MS : IDLE_TICK_MS);
    lastRecords = records;
  }
  return () => clearTimeout(timer);
}
