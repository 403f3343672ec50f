// `npm run bench`: each strategy's partitioner alone, then end to end between threads.
import { Command, Option } from 'commander';
import { Bench } from 'tinybench';
import { strategyNames, timeExchange, type Exchange, type StrategyName } from './exchange-job.js';
import { CHANNELS, measurePartitioner } from './partitioner-job.js';
import {
  describeMachine,
  exitWhenStdoutCloses,
  medianMs,
  millionsPerSecond,
  positiveInteger,
  printRow,
} from './report.js';
import { shapeNames, type ShapeName } from './shapes.js';

interface Options {
  only?: 'partitioner' | 'exchange';
  strategy: StrategyName[];
  shape: ShapeName[];
  parallelism: number;
  records: number;
  runs: number;
}

const someOf = (flag: string, names: string[]): Option =>
  new Option(`${flag} <names...>`).choices(names).default(names, 'all');

const options = new Command('npm run bench --')
  .addOption(new Option('--only <table>').choices(['partitioner', 'exchange']))
  .addOption(someOf('--strategy', strategyNames))
  .addOption(someOf('--shape', shapeNames))
  .option('--parallelism <n>', 'subtasks on each side of the edge', positiveInteger, 2)
  .option('--records <n>', 'records per run', positiveInteger, 10_000_000)
  .option('--runs <n>', 'runs per case; the median is shown', positiveInteger, 3)
  .parse()
  .opts<Options>();

async function printTable(
  title: string,
  cell: (strategy: StrategyName, shape: ShapeName) => Promise<string>,
): Promise<void> {
  console.log(`\n${title}`);
  printRow('', ...options.shape);
  for (const strategy of options.strategy) {
    const cells = [];
    for (const shape of options.shape) cells.push(await cell(strategy, shape));
    printRow(strategy, ...cells);
  }
}

async function partitionerCell(strategy: StrategyName, shape: ShapeName): Promise<string> {
  const { nsPerRecord, bytesPerRecord } = await measurePartitioner({ strategy, shape });
  return `${nsPerRecord.toFixed(1)} ns ${bytesPerRecord.toFixed(2)} B`;
}

async function exchangeCell(strategy: StrategyName, shape: ShapeName): Promise<string> {
  const { parallelism, records, runs } = options;
  const exchange: Exchange = { strategy, shape, up: parallelism, down: parallelism, records };
  // Every run has fresh threads, so a warm-up run would warm nothing.
  const bench = new Bench({ time: 0, iterations: runs, warmup: false, throws: true });
  bench.add(strategy, async () => ({ overriddenDuration: await timeExchange(exchange) }));
  const [task] = await bench.run();
  return millionsPerSecond(records, medianMs(task));
}

exitWhenStdoutCloses();
console.log(describeMachine());
if (options.only !== 'exchange') {
  await printTable(
    `The partitioner alone, ${CHANNELS} channels: time and heap bytes per record`,
    partitionerCell,
  );
}
if (options.only !== 'partitioner') {
  const { parallelism, records, runs } = options;
  await printTable(
    `Between threads, ${parallelism} x ${parallelism}: millions of records sent per second ` +
      `(${records.toLocaleString('en')} records, median of ${runs})`,
    exchangeCell,
  );
}
