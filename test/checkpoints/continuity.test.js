import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineJob, session, sliding, tumbling } from 'millrace';
import { nodeOutput } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { fixture, scratchFolder } from '../support/paths.js';

test('resumed CSV on standard output has one header', deadline, async (t) => {
  const text = await nodeOutput([fixture('programs/csv-in-two-runs.js'), scratchFolder(t)]);
  assert.equal(text, 'n\n0\n1\n2\n3\n');
});

const counted = (window) => (keyed) => keyed.window(window).count();
const inRunsOf = (size) => (keyed) => keyed.countWindow(size).count();
const joined = (upperMs) => (keyed) => keyed.intervalJoin(keyed, { lowerMs: 0, upperMs }, () => 1);

for (const [what, before, after, message] of [
  ['size', counted(tumbling(10)), counted(tumbling(20)), /of 10 ms.*now has.*of 20 ms/],
  ['slide', counted(sliding(10, 5)), counted(sliding(10, 2)), /every 5 ms.*every 2 ms/],
  ['gap', counted(session(10)), counted(session(20)), /gap of 10 ms.*gap of 20 ms/],
  ['count', inRunsOf(10), inRunsOf(20), /10 records.*20 records/],
  [
    'window result',
    counted(tumbling(10)),
    (keyed) => keyed.window(tumbling(10)).max(0),
    /count of.*max of/,
  ],
  ['rolling result', (keyed) => keyed.sum(0), (keyed) => keyed.max(0), /rolling sum.*rolling max/],
  ['interval', joined(1), joined(2), /to 1 ms.*to 2 ms/],
]) {
  test(`a resume with another ${what} is refused`, deadline, async (t) => {
    let step = before;
    const job = defineJob(import.meta.url, (env) =>
      step(
        env
          .fromSequence(1, 1e12)
          .assignTimestamps((n) => n * 100, { outOfOrdernessMs: 0 })
          .keyBy((n) => n % 2),
      ),
    );
    const options = { singleThread: true, parallelism: 1, checkpoint: { dir: scratchFolder(t) } };
    const run = job.stream({}, options);
    for await (const _ of run) void run.stop();
    await run.result;
    step = after;
    await assert.rejects(job.execute({}, options), { name: 'PlanError', message });
  });
}
