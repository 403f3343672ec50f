#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { addBenchCommand } from './bench.js';
import { addPlanCommand } from './plan.js';
import { ExitCode, reportError, reportMisuse } from './report-error.js';
import { addRunCommand } from './run.js';

const { version } = createRequire(import.meta.url)('millrace/package.json') as { version: string };

const EXAMPLES = `
Examples:
  millrace run job.ts input=book.txt   run the job that job.ts exports
  millrace plan job.ts -o plan.svg     draw it
  millrace bench                       measure the strategies on this machine
  millrace run --help                  a command's flags, with more examples`;

const program = new Command('millrace')
  .description("Runs data pipelines on all of this machine's cores.")
  .version(version)
  .addHelpText('after', EXAMPLES)
  .configureOutput({ outputError: reportMisuse })
  .exitOverride();
addRunCommand(program);
addPlanCommand(program);
addBenchCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && ExitCode.Usage;
  else process.exitCode = reportError(error);
}
