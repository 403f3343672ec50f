import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { scratch } from '../connectors/scratch.js';
import { COUNT, numbers } from '../fixtures/resumed-sources.js';
import { ascending, deadline, range, tinyRings } from '../support/jobs.js';

const expected = range(COUNT);
const lines = (from, to) => expected.slice(from, to).join('\n');
const FILES = { 'in/a': lines(0, COUNT / 2), 'in/b.gz': gzipSync(lines(COUNT / 2, COUNT)) };

const CASES = [
  ...['generate', 'fromSequence', 'readLines', 'timedLines'].flatMap((source) => [
    { source, ordered: false },
    { source, ordered: true },
  ]),
  { source: 'fromInput', ordered: false },
  { source: 'fromSource', ordered: false },
];

for (const { source, ordered } of CASES) {
  test(
    `${source}${ordered ? ' in order' : ''} stops and resumes on threads`,
    deadline,
    async (t) => {
      const root = scratch(t, FILES);
      const params = { source, ordered, folder: join(root, 'in') };
      const checkpoint = { dir: join(root, 'checkpoints'), intervalMs: 5 };
      const inputs = source === 'fromInput' ? { numbers: expected } : {};
      const records = [];
      const stopped = [];
      for (const [parallelism, wanted] of [
        [3, 2000],
        [2, 2000],
        [1, 2000],
        [3, Infinity],
      ]) {
        const run = numbers.stream(params, { ...tinyRings, parallelism, checkpoint, inputs });
        const stopAt = records.length + wanted;
        for await (const record of run) if (records.push(record) === stopAt) void run.stop();
        stopped.push((await run.result).stopped);
        if (!stopped.at(-1)) break;
      }
      assert.ok(stopped[0]);
      assert.deepEqual(ordered ? records : records.sort(ascending), expected);
    },
  );
}

test('a job whose input is a generator is refused before it starts', deadline, async (t) => {
  const options = { checkpoint: { dir: scratch(t) }, inputs: { numbers: expected.values() } };
  await assert.rejects(numbers.collect({ source: 'fromInput' }, options), {
    name: 'PlanError',
    message: /cannot be replayed/,
  });
});
