import { writeFileSync } from 'node:fs';
import { extname } from 'node:path';
import { type Command, Option } from 'commander';
import { messageOf } from '../core/errors.js';
import { describePlan } from '../graph/describe.js';
import type { Plan } from '../graph/plan.js';
import { topologyOf } from '../graph/topology.js';
import { type JobFlags, loadJob, parseParams, withJobArguments } from './job-arguments.js';
import { checkOutputFlag, inputsOf } from './output-flags.js';
import { reportError, UsageError } from './report-error.js';

/** Each is loaded when asked for, so that other commands do not pay for them. */
const RENDERERS = {
  text: async (plan: Plan) => (await import('../views/plan-text.js')).planText(topologyOf(plan)),
  json: async (plan: Plan) => (await import('../views/plan-json.js')).planJson(describePlan(plan)),
  svg: async (plan: Plan) => (await import('../views/plan-svg.js')).planSvg(topologyOf(plan)),
  mermaid: async (plan: Plan) =>
    (await import('../views/plan-mermaid.js')).planMermaid(topologyOf(plan)),
};

type Format = keyof typeof RENDERERS;

const FORMAT_OF_EXTENSION: Record<string, Format | undefined> = {
  '': 'text',
  '.txt': 'text',
  '.json': 'json',
  '.svg': 'svg',
  '.mmd': 'mermaid',
  '.mermaid': 'mermaid',
};

interface PlanFlags extends JobFlags {
  readonly format?: Format;
  readonly output?: string;
}

const EXAMPLES = `
Examples:
  millrace plan job.ts input=book.txt     chains, parallelism and strategies
  millrace plan job.ts -p 4 -o plan.svg   a picture, with the wiring of subtasks
  millrace plan job.ts --format mermaid   a diagram for a README
  millrace plan job.ts --format json      Flink's plan JSON`;

export function addPlanCommand(program: Command): void {
  const format = new Option(
    '-f, --format <format>',
    "by default text, or what -o's extension says",
  );
  withJobArguments(program.command('plan'))
    .description("Show a job's operators, chains and strategies, without running it.")
    .addOption(format.choices(Object.keys(RENDERERS)))
    .option('-o, --output <file>', 'write to this file: .txt, .json, .svg or .mmd')
    .addHelpText('after', EXAMPLES)
    .action(plan);
}

async function plan(file: string, words: string[], flags: PlanFlags): Promise<void> {
  const { parallelism, output = '-' } = flags;
  const format = flags.format ?? FORMAT_OF_EXTENSION[extname(output).toLowerCase()];
  if (format === undefined) {
    throw new UsageError(
      `A plan has no format for ${output}. End the name in .txt, .json, .svg or .mmd, or give --format.`,
    );
  }
  const params = parseParams(words);
  const job = await loadJob(file, flags.job);
  const text = await RENDERERS[format](job.preview(params, { parallelism }));
  if (output === '-') return print(text);
  await checkOutputFlag('plan -o', output, () => inputsOf(file, job, params, parallelism));
  try {
    writeFileSync(output, text);
  } catch (error) {
    throw new UsageError(`The plan cannot be written to ${output} (${messageOf(error)}).`);
  }
}

function print(text: string): void {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may leave once it has seen enough.
    if (error.code !== 'EPIPE') process.exitCode = reportError(error);
  });
  process.stdout.write(text);
}
