// Costly maps whose results must come back in the order of their input.
import { once } from 'node:events';
import { createReadStream, createWriteStream, readFileSync, rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { finished } from 'node:stream/promises';
import { defineJob } from 'millrace';
import {
  createClock,
  elapsedMs,
  startClock,
  startingClock,
  stopClock,
  tallySink,
  timeJob,
  verify,
  type Clock,
  type Tally,
} from '#internal/bench/checked-run.js';
import { hashText } from '#internal/bench/shapes.js';
import { churn } from './churn.js';

/** A digest that also depends on each result's place, so that a wrong order shows. */
function byPlace(): (result: number) => number {
  let place = 0;
  return (result) => Math.imul(result, ++place);
}

interface Uneven {
  records: number;
  /** Steps of `churn` for a cheap record. */
  steps: number;
}

type CheckedUneven = Uneven & { expected: Tally };

const unevenMap = (n: number, steps: number): number => churn(n, n % 2 ? 19 * steps : steps);

export function unevenTally({ records, steps }: Uneven): Tally {
  const digest = byPlace();
  let checksum = 0;
  for (let n = 0; n < records; n++) checksum = (checksum + digest(unevenMap(n, steps))) | 0;
  return { received: records, checksum };
}

const unevenJob = defineJob(import.meta.url, (env, params: Uneven & { clock: Clock }) => {
  const { records, steps, clock } = params;
  env
    .generate(records, startingClock(clock, 1, Number))
    .setParallelism(1)
    .balance()
    .map((n) => unevenMap(n, steps))
    .inOrder()
    .addSink(tallySink(clock, byPlace()));
});

export const unevenSides = {
  millrace: (work: CheckedUneven) => timeJob(unevenJob, work, work.expected),
  loop(work: CheckedUneven): number {
    const started = performance.now();
    verify(unevenTally(work), work.expected);
    return performance.now() - started;
  },
};

interface Rewrite {
  file: string;
  steps: number;
  expected: Tally;
}

export const rewriteLine = (line: string, steps: number): string =>
  `${line} ${churn(hashText(line), steps)}`;

export const linesOf = (file: string): string[] =>
  readFileSync(file, 'utf8').split('\n').slice(0, -1);

export function tallyLines(lines: string[]): Tally {
  const digest = byPlace();
  const checksum = lines.reduce((sum, line) => (sum + digest(hashText(line))) | 0, 0);
  return { received: lines.length, checksum };
}

type RewriteParams = Rewrite & { output: string; clock: Clock };

const rewriteJob = defineJob(import.meta.url, (env, params: RewriteParams) => {
  const { file, steps, output, clock } = params;
  env
    .readLines(file)
    .map({ open: () => startClock(clock), map: (line) => rewriteLine(line, steps) })
    .inOrder()
    .writeLines(output);
});

async function rewriteInLoop({ file, steps, output, clock }: RewriteParams): Promise<void> {
  startClock(clock);
  const [input, target] = [createReadStream(file), createWriteStream(output)];
  let text = '';
  const lines = createInterface(input).on('line', (line) => {
    text += `${rewriteLine(line, steps)}\n`;
    if (text.length < 65_536) return;
    target.write(text);
    text = '';
  });
  await once(lines, 'close');
  await finished(target.end(text));
}

/** The clock stops once the file is in place. Reading it back is not timed. */
function checkingOutput(rewrite: (params: RewriteParams) => Promise<unknown>) {
  return async (work: Rewrite): Promise<number> => {
    const [output, clock] = [`${work.file}.${process.pid}.out`, createClock()];
    try {
      await rewrite({ ...work, output, clock });
      stopClock(clock);
      verify(tallyLines(linesOf(output)), work.expected);
      return elapsedMs(clock);
    } finally {
      rmSync(output, { force: true });
    }
  };
}

export const rewriteSides = {
  millrace: checkingOutput((params) => rewriteJob.execute(params)),
  loop: checkingOutput(rewriteInLoop),
};
