import type { JobMetrics } from './metrics.js';

const REPORT_MS = 250;
/** The rate and the time left go by this many of the latest reports. */
const REPORTS_KEPT = 12;

export interface JobProgress extends JobMetrics {
  /** Read by the sources, lately. */
  recordsPerSecond: number;
  /** Until the sources have read everything, if their size is known. */
  remainingMs: number | undefined;
}

/** Calls `report` a few times a second. Returns how to stop, which makes a last report. */
export function reportProgress(
  read: () => JobMetrics,
  report: (progress: JobProgress) => void,
): () => void {
  const recent = [{ durationMs: 0, recordsRead: 0, progress: undefined as number | undefined }];
  function tick(): void {
    const metrics = read();
    const { durationMs, recordsRead, progress } = metrics;
    const [then] = recent;
    const elapsedMs = durationMs - then.durationMs;
    // A resumed job starts part of the way through, so only its own advance tells the pace.
    const from = recent.find(
      (earlier) => earlier.recordsRead > 0 && earlier.progress !== undefined,
    );
    const pace =
      from && progress !== undefined
        ? (progress - from.progress!) / (durationMs - from.durationMs)
        : 0;
    if (recent.push({ durationMs, recordsRead, progress }) > REPORTS_KEPT) recent.shift();
    report({
      ...metrics,
      recordsPerSecond: ((recordsRead - then.recordsRead) * 1000) / elapsedMs,
      remainingMs: progress === 1 ? 0 : pace > 0 ? (1 - progress!) / pace : undefined,
    });
  }
  const timer = setInterval(tick, REPORT_MS);
  return () => {
    clearInterval(timer);
    tick();
  };
}
