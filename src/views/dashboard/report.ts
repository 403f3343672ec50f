import { existsSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { checkOutputPath, explainingOutput } from '../../core/output-path.js';
import type { JobRun } from '../../engine/job-run.js';
import type { JobResult } from '../../engine/metrics.js';
import { renderPage } from './page.js';
import { Recording, type WatchedJob } from './recording.js';

/**
 * Follows a job and, once it has ended in any way, saves its dashboard as one HTML file.
 * Then settles as the job did. A path that cannot be written, or that the job needs, is refused at once.
 * @example
 * const result = await writeReport(job.start(), 'report.html');
 */
export async function writeReport(job: WatchedJob, path: string): Promise<JobResult> {
  checkReportPath(path);
  // First, so that the job is followed from its start, and a failure of it is not left unhandled.
  Recording.of(job);
  if (existsSync(path))
    checkOutputPath('report', path, await (job as Partial<JobRun>).neededFiles?.());
  await saveReport(job, path);
  return job.result;
}

/** Rejects only if the file cannot be written. */
export async function saveReport(job: WatchedJob, path: string): Promise<void> {
  const target = resolve(path);
  const recording = Recording.of(job);
  await recording.ended;
  const page = renderPage(recording, 'report');
  // In one step, so that a caller who exits as soon as the job has ended still gets a whole file.
  explainingOutput('report', path, () => writeFileSync(target, page));
}

/** Throws if a report could not be saved at `path`. Changes nothing there. */
export function checkReportPath(path: string): void {
  checkOutputPath('report', path);
}
