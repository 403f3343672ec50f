import { writeFileSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { BenchReport, StrategyBenchOptions, Subtasks } from '../bench/index.js';
import { Interrupts } from './interrupts.js';
import { loadJob, parseParams, wholeNumber } from './job-arguments.js';
import { checkOutputFlag, inputsOf } from './output-flags.js';
import { ExitCode, UsageError } from './report-error.js';

const EXAMPLES = `
Examples:
  millrace bench --strategy keyBy,rebalance --skew 0.5
  millrace bench job.ts input=book.txt -p 1,2,4`;

interface BenchFlags extends Pick<StrategyBenchOptions, 'skew' | 'only' | 'runs'> {
  readonly strategy?: StrategyBenchOptions['strategies'];
  readonly shape?: StrategyBenchOptions['shapes'];
  readonly subtasks?: Subtasks[];
  readonly records?: string;
  readonly key?: string;
  readonly runMs?: number;
  readonly warmUpMs?: number;
  readonly job?: string;
  readonly parallelism?: number[];
  readonly json?: boolean;
  readonly output?: string;
  readonly html?: string;
}

const FOR_STRATEGIES = 'Without a file:';
const FOR_JOB = 'With a file:';

/** Items are separated by commas, and a repeated flag adds to them. */
function listOf<T>(parse: (text: string) => T) {
  return (text: string, earlier: T[] = []): T[] => [...earlier, ...text.split(',').map(parse)];
}

function subtaskCounts(text: string): Subtasks {
  const [, up, down = up] = /^(\d+)(?:x(\d+))?$/.exec(text) ?? [];
  if (up === undefined) throw new InvalidArgumentError('Give senders x receivers, such as 2x4.');
  return { up: Number(up), down: Number(down) };
}

function share(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError('Give a share from 0 to 1, such as 0.5.');
}

export function addBenchCommand(program: Command): void {
  program
    .command('bench')
    .description('Measure the strategies on this machine, or time a job at several parallelisms.')
    .argument('[file]', 'a module that exports a job; it really runs, several times')
    .argument('[params...]', "the job's params, as name=text or name:=json")
    .option('--runs <n>', 'timed runs per case (default: 3)', wholeNumber(1))
    .option('--json', 'give JSON in place of the tables')
    .option('-o, --output <file>', 'write the tables or the JSON here, not to stdout')
    .option('--html <file>', 'also save a page with charts')
    .optionsGroup(FOR_STRATEGIES)
    .option('--strategy <names>', 'such as keyBy,rebalance (default: all eight)', listOf(String))
    .option('--shape <names>', 'kinds of record (default: number,string,event)', listOf(String))
    .option('--records <file>', 'send your own records, from a JSON Lines file')
    .option('--key <field>', 'the field to key those records by')
    .option(
      '--subtasks <counts>',
      'senders x receivers, such as 1x4,2x4 (default: 2x2)',
      listOf(subtaskCounts),
    )
    .option('--skew <share>', 'give this share of the records, 0 to 1, one hot key', share)
    .option('--run-ms <ms>', 'the length of a run (default: 150)', wholeNumber(1))
    .option('--warm-up-ms <ms>', 'untimed, before the runs (default: 700)', wholeNumber(0))
    .addOption(new Option('--only <table>', 'skip the other').choices(['exchange', 'partitioner']))
    .optionsGroup(FOR_JOB)
    .option('--job <name>', 'which export to use, if the file has several jobs')
    .option(
      '-p, --parallelism <list>',
      'such as 1,2,8 (default: 1, 2, 4, ... up to the cores)',
      listOf(wholeNumber(1)),
    )
    .addHelpText('after', EXAMPLES)
    .action(bench);
}

async function bench(
  file: string | undefined,
  words: string[],
  flags: BenchFlags,
  command: Command,
): Promise<void> {
  refuseStrayFlags(command, file !== undefined);
  if ((flags.records === undefined) !== (flags.key === undefined)) {
    throw new UsageError('--records and --key go together: --records FILE.jsonl --key FIELD.');
  }
  const findInputs = async (): Promise<string[]> => {
    if (file === undefined) return flags.records === undefined ? [] : [flags.records];
    return inputsOf(
      file,
      await loadJob(file, flags.job),
      parseParams(words),
      flags.parallelism?.[0],
    );
  };
  await checkOutputFlag('bench -o', flags.output, findInputs);
  await checkOutputFlag('bench --html', flags.html, findInputs);

  const { reportHtml, reportText } = await import('../bench/index.js');
  // Cancelling lets a job's file sinks clear up.
  const interrupt = new AbortController();
  const interrupts = new Interrupts(() => interrupt.abort());
  let report: BenchReport;
  try {
    report = await measure(file, words, flags, interrupt.signal);
  } catch (error) {
    if (!interrupt.signal.aborted) throw error;
    process.exitCode = interrupts.exitCode;
    return;
  } finally {
    interrupts.close();
    showStatus('');
  }

  const text = flags.json ? `${JSON.stringify(report, null, 2)}\n` : reportText(report);
  if (flags.html !== undefined) writeFileSync(flags.html, reportHtml(report));
  if (flags.output !== undefined) writeFileSync(flags.output, text);
  else console.log(text.trimEnd());
  if (report.kind === 'job' && report.results.some(({ sameResult }) => !sameResult)) {
    console.error('millrace: the runs gave different results, so their times cannot be compared.');
    process.exitCode = ExitCode.Failure;
  }
}

async function measure(
  file: string | undefined,
  words: string[],
  flags: BenchFlags,
  signal: AbortSignal,
): Promise<BenchReport> {
  const { benchJob, benchStrategies } = await import('../bench/index.js');
  const { runs, subtasks, skew, only, runMs, warmUpMs, records, key } = flags;
  const onResult = (_: unknown, done: number, cases: number): void =>
    showStatus(`Measured ${done} of ${cases}`);
  const shared = { runs, signal, onResult };
  showStatus('Measuring');
  if (file !== undefined) {
    const params = parseParams(words);
    const job = await loadJob(file, flags.job);
    return benchJob(job, params, { ...shared, parallelisms: flags.parallelism });
  }
  return benchStrategies({
    ...shared,
    strategies: flags.strategy,
    shapes: flags.shape,
    records: records === undefined ? undefined : { file: records, key: key! },
    subtasks,
    skew,
    only,
    runMs,
    warmUpMs,
  });
}

function showStatus(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

function refuseStrayFlags(command: Command, hasFile: boolean): void {
  const stray = command.options.find(
    (option) =>
      option.helpGroupHeading === (hasFile ? FOR_STRATEGIES : FOR_JOB) &&
      command.getOptionValue(option.attributeName()) !== undefined,
  );
  if (stray === undefined) return;
  throw new UsageError(
    hasFile
      ? `${stray.long} is for the strategies, but ${command.args[0]} was taken as a job file. Separate a list with commas.`
      : `${stray.long} needs a job file. For the strategies, set the counts with --subtasks.`,
  );
}
