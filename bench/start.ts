// `npm start [-- FILE...]`: counts the words of real files, then times the eight strategies.
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { JobError, PlanError } from 'millrace';
import { benchStrategies, describeMachine } from 'millrace/bench';
import { wordCount } from '../examples/word-count.js';
import { exitWhenStdoutCloses, printRow } from './script.js';

const TOP_WORDS = 10;

const grouped = (n: number): string => n.toLocaleString('en');

/** Also moves to the folder that the paths are relative to. */
function chooseFiles(named: string[]): string[] {
  if (named.length > 0) {
    // npm runs scripts in the package's folder, and leaves the user's in INIT_CWD.
    process.chdir(process.env.INIT_CWD ?? '.');
    return named;
  }
  process.chdir(fileURLToPath(new URL('..', import.meta.url)));
  const pages = readdirSync('docs').filter((name) => name.endsWith('.md'));
  return ['README.md', ...pages.map((name) => `docs/${name}`)];
}

async function countWords(files: string[]): Promise<void> {
  const started = performance.now();
  const counts = await wordCount.collect({ input: files });
  const seconds = ((performance.now() - started) / 1000).toFixed(2);

  console.log(`\nThe most common words in ${files.join(', ')}`);
  counts.sort((a, b) => b.value - a.value || (a.key < b.key ? -1 : 1));
  for (const { key, value } of counts.slice(0, TOP_WORDS)) printRow(key, grouped(value));
  const total = counts.reduce((sum, { value }) => sum + value, 0);
  console.log(`${grouped(total)} words, ${grouped(counts.length)} distinct, in ${seconds} s`);
}

async function timeStrategies(): Promise<void> {
  // Half the cores send and half receive, but a strategy needs two channels to choose from.
  const side = Math.min(8, Math.max(2, availableParallelism() >> 1));
  console.log(`\nSending four-field objects from ${side} threads to ${side} others`);
  await benchStrategies({
    shapes: ['event'],
    subtasks: [{ up: side, down: side }],
    only: 'exchange',
    runs: 1,
    onResult(result) {
      if (result.kind !== 'exchange') return;
      printRow(result.strategy, `${(result.recordsPerSecond / 1e6).toFixed(1)} M records/s`);
    },
  });
}

exitWhenStdoutCloses();
try {
  console.log(`Millrace on ${describeMachine()}`);
  await countWords(chooseFiles(process.argv.slice(2)));
  await timeStrategies();
} catch (error) {
  if (!(error instanceof PlanError || error instanceof JobError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
