import type { Command } from 'commander';
import { MIN_HEAP_MB } from '../engine/options.js';
import { awaitInterruptibly } from './interrupts.js';
import {
  type JobFlags,
  loadJob,
  parseParams,
  wholeNumber,
  withJobArguments,
} from './job-arguments.js';
import { checkOutputFlag, inputsOf } from './output-flags.js';
import { UsageError } from './report-error.js';
import { terminalProgress } from './terminal-progress.js';
import { addPageFlags, type PageFlags, startWithPage } from './watch-page.js';

interface RunFlags extends JobFlags, PageFlags {
  readonly seed?: number;
  readonly checkpoint?: string;
  readonly checkpointInterval?: number;
  readonly maxHeapMb?: number;
}

const EXAMPLES = `
Examples:
  millrace run job.ts input=book.txt         a text param
  millrace run job.ts limit:=10 -p 4         a JSON param, and 4 subtasks
  millrace run job.ts 'input=logs/*.gz'      a glob, in quotes
  millrace run job.ts --checkpoint state/    resume after a crash or Ctrl-C`;

export function addRunCommand(program: Command): void {
  const command = withJobArguments(program.command('run'))
    .description('Run a job. A stream that it returns is printed as JSON Lines.')
    .option('--seed <n>', 'make shuffle and rebalance repeatable', wholeNumber())
    .option('--checkpoint <dir>', 'save checkpoints in this folder, and resume from it')
    .option('--checkpoint-interval <ms>', 'the time between checkpoints', wholeNumber(1))
    .option('--max-heap-mb <n>', 'the most that each thread may keep', wholeNumber(MIN_HEAP_MB))
    .addHelpText('after', EXAMPLES)
    .action(run);
  addPageFlags(command);
}

async function run(file: string, words: string[], flags: RunFlags): Promise<void> {
  const params = parseParams(words);
  const { parallelism, seed, maxHeapMb, checkpoint: dir, checkpointInterval: intervalMs } = flags;
  if (dir === '' || (dir === undefined && intervalMs !== undefined)) {
    throw new UsageError('Checkpoints need a folder. Name one with --checkpoint DIR.');
  }
  const options = { parallelism, seed, maxHeapMb, ...(dir && { checkpoint: { dir, intervalMs } }) };
  const job = await loadJob(file, flags.job);
  await checkOutputFlag('run --report', flags.report, () =>
    inputsOf(file, job, params, parallelism),
  );
  const terminal = terminalProgress();
  const { run: running, reported } = await startWithPage(flags, () =>
    job.launch(params, { ...options, onProgress: terminal?.onProgress }, 'stdout'),
  );
  terminal?.watch(running);
  await awaitInterruptibly(running, reported);
}
