// `npm run bench:wide`: every feature at three sizes, beside a plain loop that checks its result.
import { Command } from 'commander';
import { describeMachine } from 'millrace/bench';
import { allCases } from '../peers/cases/index.js';
import { compileSides, measure, runCompiled, whyNoFlink } from '../peers/measure.js';
import { ratio } from '../peers/results.js';
import { exitWhenStdoutCloses, positiveInteger, selectByParts } from '../script.js';
import type { Sample } from './feature.js';
import { features } from './features/index.js';
import type { Footprint } from './many-threads.js';
import { prepareFile } from './readings.js';
import { describeFootprint, table, worstFirst, type Row } from './table.js';

const TINY = 10;
const USUAL = 100_000;
const MANY_THREADS = 'scale/many-threads';

interface Options {
  list?: boolean;
  json?: boolean;
  flink?: boolean;
  times: number;
  threads: number;
}

function sample(name: string, records: number): Sample {
  const { reads } = features[name];
  if (reads) prepareFile(reads, records);
  return JSON.parse(runCompiled('wide/sample-process.js', name, `${records}`));
}

async function againstFlink(id: string): Promise<number> {
  const { definition } = allCases.find((entry) => entry.id === id)!;
  const settings = { rounds: 1, warmUps: 3, runs: 1, scale: 1, flink: true };
  const samples = await measure(id, definition, settings);
  return ratio({ samples, unit: definition.unit }, 'flink');
}

async function measureRow(name: string, options: Options): Promise<Row> {
  const { usual = USUAL, twin, fixedWork } = features[name];
  const tiny = sample(name, TINY);
  if (fixedWork) return { name, tiny };
  return {
    name,
    tiny,
    usual: sample(name, usual * options.times),
    tenfold: sample(name, usual * options.times * 10),
    flink: options.flink && twin ? await againstFlink(twin) : undefined,
  };
}

async function report(names: string[], options: Options): Promise<void> {
  compileSides();
  const obstacle = options.flink && whyNoFlink();
  if (obstacle) throw new Error(`Flink cannot run. ${obstacle}`);
  const measured: Row[] = [];
  let manyThreads: Footprint | undefined;
  for (const [index, name] of names.entries()) {
    if (process.stderr.isTTY) console.error(`${index + 1}/${names.length} ${name}`);
    try {
      if (name !== MANY_THREADS) measured.push(await measureRow(name, options));
      else manyThreads = JSON.parse(runCompiled('wide/many-threads.js', `${options.threads}`));
    } catch (error) {
      console.error(`${name} failed. ${(error as Error).message}`);
      process.exitCode = 1;
    }
  }
  const machine = describeMachine();
  const rows = worstFirst(measured);
  if (options.json) return console.log(JSON.stringify({ machine, rows, manyThreads }, null, 2));
  console.log(`${machine}. Records, loop and CPU are at ten times usual; start-up is included.`);
  if (rows.length > 0) console.log(`\n${table(rows)}`);
  if (manyThreads) console.log(`\n${describeFootprint(manyThreads)}`);
}

const command = new Command('npm run bench:wide --')
  .argument('[filters...]', 'groups or features, such as window or sink/writeCsv')
  .option('--list', 'name the features and run nothing')
  .option('--times <n>', 'multiply the usual size', positiveInteger, 1)
  .option('--threads <n>', `the parallelism of ${MANY_THREADS}`, positiveInteger, 64)
  .option('--flink', "also run each feature's twin from bench:peers, which takes much longer")
  .option('--json', 'give JSON in place of the table')
  .parse();

exitWhenStdoutCloses();
try {
  const options = command.opts<Options>();
  const names = selectByParts([...Object.keys(features), MANY_THREADS], command.args);
  if (options.list) console.log(names.join('\n'));
  else await report(names, options);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
