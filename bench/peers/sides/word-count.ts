import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { defineJob, untilEnd } from 'millrace';
import {
  startClock,
  tallySink,
  timeJob,
  verify,
  type Clock,
  type Tally,
} from '#internal/bench/checked-run.js';
import { digestText } from '#internal/bench/shapes.js';

export interface Text {
  file: string;
  expected: Tally;
}

const wordsOf = (line: string): string[] => line.toLowerCase().match(/[a-z]+/g) ?? [];

export const digestCount = (word: string, count: number): number =>
  Math.imul(digestText(word), count);

const wordCountJob = defineJob(import.meta.url, (env, { file, clock }: Text & { clock: Clock }) => {
  const digest = ({ key, value }: { key: string; value: number }) => digestCount(key, value);
  env
    .readLines(file)
    .flatMap({ open: () => startClock(clock), flatMap: wordsOf })
    .keyBy((word) => word)
    .window(untilEnd())
    .count()
    .addSink(tallySink(clock, digest));
});

export const millrace = (text: Text) => timeJob(wordCountJob, text, text.expected);

export async function loop({ file, expected }: Text): Promise<number> {
  const started = performance.now();
  // A cell per word needs one look-up for each occurrence, where a plain number needs two.
  const cells = new Map<string, { count: number }>();
  // The event is faster than `for await`, which makes a promise per line.
  const lines = createInterface(createReadStream(file)).on('line', (line) => {
    for (const word of wordsOf(line)) {
      const cell = cells.get(word);
      if (cell) cell.count++;
      else cells.set(word, { count: 1 });
    }
  });
  await once(lines, 'close');
  let checksum = 0;
  for (const [word, { count }] of cells) checksum = (checksum + digestCount(word, count)) | 0;
  verify({ received: cells.size, checksum }, expected);
  return performance.now() - started;
}
