// A worker finds a job by its number among those of its module. If the caller defined one that the
// worker did not, that number leads to another job, which may come from the same factory.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { type RegisteredJob, registry } from '../core/registry.js';

export type Site = readonly [line: number, column: number];

const JAVASCRIPT = /\.[cm]?js$/;

/**
 * Whether a job defined now may be behind `isMain` or a guard like it. Only then are sites compared,
 * as a test runner's compiler may move lines.
 */
export function mayBeGuarded(url: string): boolean {
  if (registry.passedGuard) return true;
  return JAVASCRIPT.test(url) && fileURLToPath(url) === process.argv[1];
}

/** The calls in the job's own module that led to its `defineJob`, innermost first. */
export function sitesOf({ origin }: RegisteredJob<unknown>, url: string): Site[] {
  const names = [`${url}:`, `${fileURLToPath(url)}:`];
  return String(origin.stack)
    .split('\n')
    .filter((frame) => names.some((name) => frame.includes(name)))
    .map((frame) => /:(\d+):(\d+)\)?$/.exec(frame) ?? [])
    .map(([, line, column]) => [Number(line), Number(column)]);
}

/** Whether a worker's `job` is provably not the one that the caller describes. */
export function isAnotherJob(
  job: RegisteredJob<unknown>,
  { url, source, sites }: { url: string; source: string; sites: readonly Site[] | undefined },
): boolean {
  if (sites !== undefined) {
    // Compilers agree on the line of a call, but not on its column. Some add an outer call.
    const isVerbatim = job.source === source && JAVASCRIPT.test(url) && !process.sourceMapsEnabled;
    const differs = ([line, column]: Site, at: number) =>
      line !== sites[at][0] || (isVerbatim && column !== sites[at][1]);
    if (sitesOf(job, url).slice(0, sites.length).some(differs)) return true;
  }
  if (job.source === source) return false;
  // Compilers reword a function, so two texts prove a mix-up only if both stand in the file.
  const text = readFileSync(new URL(url), 'utf8');
  return text.includes(job.source) && text.includes(source);
}
