import { CLOCK_ORIGIN, clockMs } from '../core/clock.js';
import type { Task } from '../task/task.js';
import { Activity, Gauge } from './board.js';

/** Keeps one subtask's figures on the board up to date. */
export class Gauges {
  readonly values: Float64Array;

  constructor(values: Float64Array) {
    this.values = values;
  }

  /** Books the time up to `at`, by `clockMs()`, and returns the activity that it went to. */
  enter(activity: Activity, at = clockMs()): Activity {
    const { values } = this;
    const before = values[Gauge.Activity];
    const since = values[Gauge.Since];
    const now = Math.max(since, CLOCK_ORIGIN + at);
    values[Gauge.Since] = now;
    values[Gauge.Activity] = activity;
    values[before] += now - since;
    return before;
  }

  /** From `readyAt` on it was waiting only for its thread. */
  startTurn(readyAt: number, now: number): void {
    const waited = this.values[Gauge.Activity];
    if (waited === Activity.Idle || waited === Activity.Blocked)
      this.enter(Activity.Queued, readyAt);
    this.enter(Activity.Running, now);
    this.values[Gauge.Aligning] = 0;
  }

  /** Returns the time. */
  endTurn(task: Task, activity: Activity, isAligning: boolean): number {
    const now = clockMs();
    const { values } = this;
    values[Gauge.RecordsIn] = task.recordsIn;
    values[Gauge.Stopped] = Number(task.wasStopped);
    values[Gauge.Aligning] = Number(isAligning);
    if (activity === Activity.Done) this.showState(task);
    this.enter(activity, now);
    return now;
  }

  showState({ chain }: Task): void {
    let entries = 0;
    let watermark = -Infinity;
    for (const { operator, host } of chain.operators) {
      entries += host.state.entryCount + (operator.unsavedEntries?.() ?? 0);
      watermark = Math.max(watermark, host.watermark);
    }
    this.values[Gauge.StateEntries] = entries;
    if (!Number.isFinite(watermark)) return;
    this.values[Gauge.Watermark] = watermark;
    this.values[Gauge.HasWatermark] = 1;
  }
}
