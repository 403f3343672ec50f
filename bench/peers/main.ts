// `npm run bench:peers`: Millrace side by side with Flink and with what Node users write by hand.
import { writeFileSync } from 'node:fs';
import { Command, InvalidArgumentError } from 'commander';
import { describeMachine } from 'millrace/bench';
import { exitWhenStdoutCloses, positiveInteger, selectByParts } from '../script.js';
import { allCases, groups } from './cases/index.js';
import { compileSides, measure, needsFlink, whyNoFlink, type Settings } from './measure.js';
import { render } from './render.js';
import { describeMean, describePeers, figure, verdicts, type Result } from './results.js';

interface Options extends Settings {
  list?: boolean;
  json?: string;
  render?: string[];
}

function positiveNumber(text: string): number {
  const value = Number(text);
  if (Number.isFinite(value) && value > 0) return value;
  throw new InvalidArgumentError('It must be a number above 0.');
}

function select(filters: string[]): typeof allCases {
  const ids = selectByParts(
    allCases.map(({ id }) => id),
    filters,
  );
  return allCases.filter(({ id }) => ids.includes(id));
}

function printResult(result: Result): void {
  const ours = `${figure(result.samples.millrace)} ${result.unit}`;
  const rest = [...describePeers(result), verdicts(result)].filter(Boolean);
  console.log(`  ${result.name.padEnd(20)}${ours.padStart(24)}   ${rest.join('   ')}`);
}

async function compare(chosen: typeof allCases, options: Options): Promise<void> {
  const machine = describeMachine();
  console.log(`${machine}. Median ±half the range; (times better than that peer).`);
  compileSides();
  const wanted =
    options.flink &&
    chosen.some(({ definition }) => Object.values(definition.sides).some(needsFlink));
  const obstacle = wanted ? whyNoFlink() : undefined;
  if (obstacle) console.error(`Running without Flink. ${obstacle}`);
  const settings = { ...options, flink: wanted && !obstacle };

  const results: Result[] = [];
  for (const group of groups) {
    const entries = chosen.filter((entry) => entry.group === group);
    if (entries.length === 0) continue;
    console.log(`\n${group.name}`);
    for (const { id, definition } of entries) {
      const { name, unit, targets = [] } = definition;
      const samples = await measure(id, definition, settings);
      const result = {
        group: group.name,
        name,
        unit,
        targets,
        machine,
        scale: options.scale,
        samples,
      };
      printResult(result);
      results.push(result);
      // After every case, so that an interrupted run keeps what it measured.
      if (options.json) writeFileSync(options.json, `${JSON.stringify(results, null, 2)}\n`);
    }
    const mean = describeMean(group, results.slice(-entries.length), true);
    if (mean) console.log(`  ${mean}`);
  }
}

const command = new Command('npm run bench:peers --')
  .argument('[filters...]', 'groups or cases, such as shapes, event or keyBy/event')
  .option('--list', 'name the cases and run nothing')
  .option('--rounds <n>', 'fresh processes per side', positiveInteger, 3)
  // After only two, Flink can still run at half its rate.
  .option('--warm-ups <n>', 'untimed runs that each process starts with', positiveInteger, 3)
  .option('--runs <n>', 'timed runs per process', positiveInteger, 2)
  .option('--scale <fraction>', "share of each case's size", positiveNumber, 1)
  .option('--no-flink', 'leave Flink out')
  .option('--json <file>', 'write every sample to a file')
  .option('--render <files...>', 'put such files into docs/performance.md and run nothing')
  .parse();

exitWhenStdoutCloses();
// npm runs scripts in the package's folder, and leaves the user's in INIT_CWD.
process.chdir(process.env.INIT_CWD ?? '.');
try {
  const options = command.opts<Options>();
  const chosen = select(command.args);
  if (options.list) console.log(chosen.map(({ id }) => id).join('\n'));
  else if (options.render) await render(options.render);
  else await compare(chosen, options);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
