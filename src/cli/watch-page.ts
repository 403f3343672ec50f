import { type Command, Option } from 'commander';
import { messageOf } from '../core/errors.js';
import type { JobHandle } from '../engine/job-run.js';
import type { Dashboard } from '../views/dashboard/server.js';
import { wholeNumber } from './job-arguments.js';
import { ExitCode, UsageError } from './report-error.js';

export interface PageFlags {
  readonly ui?: boolean;
  readonly uiPort?: number;
  readonly report?: string;
}

export function addPageFlags(command: Command): void {
  const port = new Option('--ui-port <n>', "the dashboard's port (default: a free one)");
  command
    .option('--ui', 'serve a live dashboard on this machine while the job runs')
    .addOption(port.argParser(wholeNumber(0)).implies({ ui: true }))
    .option('--report <file.html>', 'save the dashboard as one file when the job ends');
}

/**
 * Starts a job with the dashboard and report that the flags ask for. Neither is loaded otherwise.
 * `reported` resolves once the report is saved, or has failed and said so.
 */
export async function startWithPage<Run extends JobHandle>(
  { ui, uiPort, report }: PageFlags,
  start: () => Run,
): Promise<{ run: Run; reported?: Promise<void> }> {
  if (!ui && report === undefined) return { run: start() };
  const { saveReport } = await import('../views/dashboard/report.js');
  const { openDashboard } = await import('../views/dashboard/server.js');
  let dashboard: Dashboard | undefined;
  try {
    if (ui) dashboard = await openDashboard({ port: uiPort });
  } catch (error) {
    throw new UsageError(messageOf(error));
  }

  let run: Run;
  try {
    run = start();
  } catch (error) {
    await dashboard?.close();
    throw error;
  }
  if (dashboard) {
    dashboard.watch(run);
    console.error(`millrace: the dashboard is at ${dashboard.url}`);
  }
  if (report === undefined) return { run };
  const reported = saveReport(run, report).catch((error: unknown) => {
    console.error(`millrace: ${messageOf(error)}`);
    process.exitCode ||= ExitCode.Failure;
  });
  return { run, reported };
}
