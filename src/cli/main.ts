#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { ExitCode, reportError } from './report-error.js';
import { addRunCommand } from './run.js';

const { version } = createRequire(import.meta.url)('millrace/package.json') as { version: string };

const program = new Command('millrace')
  .description("Runs data pipelines on all of this machine's cores.")
  .version(version)
  .exitOverride();
addRunCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && ExitCode.Usage;
  else process.exitCode = reportError(error);
}
