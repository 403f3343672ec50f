import { availableParallelism } from 'node:os';
import type { Tally } from '#internal/bench/checked-run.js';
import { defineCase, type Group } from '../case.js';
import { digestCount, loop, millrace, type Text } from '../sides/word-count.js';
import { zipfText } from '../sides/zipf-text.js';

function prepare(bytes: number): Text & { rolling: Tally } {
  const { file, counts } = zipfText(bytes);
  const expected = { received: counts.length, checksum: 0 };
  // In streaming mode Flink emits every word with its count so far: 1, 2, ... n.
  const rolling = { received: 0, checksum: 0 };
  for (const [word, n] of counts) {
    expected.checksum += digestCount(word, n);
    rolling.received += n;
    rolling.checksum += digestCount(word, (n * (n + 1)) / 2);
  }
  return { file, expected, rolling };
}

const flinkIn = (mode: 'STREAMING' | 'BATCH') => ({
  flink: ({ file, expected, rolling }: ReturnType<typeof prepare>) => ({
    args: ['Peer', 'wordcount', mode, availableParallelism(), file],
    expected: mode === 'BATCH' ? expected : rolling,
  }),
});

export const wordCount: Group = {
  name: 'word-count',
  cases: [
    defineCase({
      name: 'zipf',
      unit: 'MB/s',
      size: 100_000_000,
      runs: 1,
      prepare,
      sides: { millrace, flink: flinkIn('STREAMING'), 'flink-batch': flinkIn('BATCH'), loop },
      targets: [
        { against: 'flink', atLeast: 3 },
        { against: 'flink-batch', atLeast: 2 },
        { against: 'loop', atLeast: 1.8 },
      ],
    }),
  ],
};
