import type { Command } from 'commander';
import {
  type JobFlags,
  loadJob,
  parseParams,
  wholeNumber,
  withJobArguments,
} from './job-arguments.js';

interface RunFlags extends JobFlags {
  readonly seed?: number;
}

export function addRunCommand(program: Command): void {
  withJobArguments(program.command('run'))
    .description('Run a job. A stream that it returns is printed as JSON Lines.')
    .option('--seed <n>', 'make shuffle and rebalance repeatable', wholeNumber())
    .action(run);
}

async function run(file: string, words: string[], flags: RunFlags): Promise<void> {
  const params = parseParams(words);
  const job = await loadJob(file, flags.job);
  await job.launch(params, { parallelism: flags.parallelism, seed: flags.seed }, 'stdout').result;
}
