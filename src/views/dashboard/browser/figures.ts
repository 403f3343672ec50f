import type { SubtaskFigures } from '../snapshot.js';

export const exact = new Intl.NumberFormat('en').format;
export const compact = new Intl.NumberFormat('en', {
  notation: 'compact',
  maximumSignificantDigits: 3,
}).format;
export const percent = new Intl.NumberFormat('en', { style: 'percent' }).format;

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function sum(values: readonly (number | null)[]): number {
  return values.reduce<number>((total, value) => total + (value ?? 0), 0);
}

export function share(part: number, whole: number): number {
  return whole > 0 ? part / whole : 0;
}

/** A chain's subtasks as one. Its watermark is the one furthest behind. */
export function combined(subtasks: readonly SubtaskFigures[]): SubtaskFigures {
  const total = (field: Exclude<keyof SubtaskFigures, 'watermark'>): number =>
    sum(subtasks.map((subtask) => subtask[field]));
  const least = Math.min(
    ...subtasks.map(({ watermark }) => (watermark === 'end' ? Infinity : (watermark ?? -Infinity))),
  );
  return {
    recordsIn: total('recordsIn'),
    recordsOut: total('recordsOut'),
    busyMs: total('busyMs'),
    idleMs: total('idleMs'),
    blockedMs: total('blockedMs'),
    stateEntries: total('stateEntries'),
    watermark: least === Infinity ? 'end' : least === -Infinity ? undefined : least,
  };
}

export const ACTIVITIES = ['busy', 'blocked', 'idle'] as const;

export function timeShare(figures: SubtaskFigures, activity: (typeof ACTIVITIES)[number]): number {
  return share(figures[`${activity}Ms`], figures.busyMs + figures.blockedMs + figures.idleMs);
}
