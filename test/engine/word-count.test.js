import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { wordCount } from '../fixtures/word-count.js';
import { assertSameRecords, deadline, range } from '../support/jobs.js';
import { scratchFolder } from '../support/paths.js';
import { seededRandom } from '../support/random.js';

const { integer, pick } = seededRandom(1);
const stems = ['whale', 'naïve', 'Straße', '北京', '😀', 'море'];
const lines = range(40_000).map((line) =>
  range(line === 0 ? 3 : integer(0, 12)).map(() => `${pick(stems)}${integer(0, 200)}`),
);
const counts = new Map();
for (const word of lines.flat()) counts.set(word, (counts.get(word) ?? 0) + 1);

for (const parallelism of [1, 2, 7]) {
  const name = `word count is exact at parallelism ${parallelism} with a BOM, CRLF and non-ASCII`;
  test(name, deadline, async (t) => {
    const input = join(scratchFolder(t), 'book.txt');
    writeFileSync(input, `\ufeff${lines.map((words) => words.join(' ')).join('\r\n')}`);
    assertSameRecords(
      await wordCount.collect({ input }, { parallelism }),
      [...counts].map(([key, value]) => ({ key, value })),
    );
  });
}
