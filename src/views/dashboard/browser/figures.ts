import { sum } from '../../../core/numbers.js';
import type { SubtaskFigures } from '../snapshot.js';

export const exact = new Intl.NumberFormat('en').format;
export const compact = new Intl.NumberFormat('en', {
  notation: 'compact',
  maximumSignificantDigits: 3,
}).format;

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
    queuedMs: total('queuedMs'),
    stateEntries: total('stateEntries'),
    watermark: least === Infinity ? 'end' : least === -Infinity ? undefined : least,
  };
}

export const ACTIVITIES = ['busy', 'queued', 'blocked', 'idle'] as const;

export function timeShare(figures: SubtaskFigures, activity: (typeof ACTIVITIES)[number]): number {
  return share(figures[`${activity}Ms`], sum(ACTIVITIES.map((each) => figures[`${each}Ms`])));
}
