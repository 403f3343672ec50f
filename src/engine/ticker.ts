import { Attention } from '../core/flow.js';
import { Activity, type Board, Gauge } from '../workers/board.js';

const TICK_MS = 8;
const IDLE_TICK_MS = 40;
/** After this many ticks with no news, every subtask is asleep or inside one long call. */
const QUIET_TICKS = 10;

/** By node id: about how many milliseconds busy subtasks spent in that node. */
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
  let quietTicks = 0;
  let tickMs = TICK_MS;

  function tick(): void {
    let records = 0;
    let answered = false;
    gauges.forEach((gauge, id) => {
      records += gauge[Gauge.RecordsIn];
      const activity = gauge[Gauge.Activity];
      if (activity !== Activity.Running && activity !== Activity.Awaiting) return;
      answered ||= attention[id][Attention.Attend] === 0;
      const node = attention[id][Attention.Operator];
      profile.set(node, (profile.get(node) ?? 0) + tickMs);
      board.nudge(id);
    });
    quietTicks = answered || records !== lastRecords ? 0 : quietTicks + 1;
    tickMs = quietTicks < QUIET_TICKS ? TICK_MS : IDLE_TICK_MS;
    timer = setTimeout(tick, tickMs);
    lastRecords = records;
  }
  return () => clearTimeout(timer);
}
