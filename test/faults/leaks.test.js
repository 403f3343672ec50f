import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { small } from '../fixtures/faults.js';
import { nodeOutput } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { fixture, scratchFolder } from '../support/paths.js';
import { needsProc } from '../support/resources.js';

const jobCount = process.env.SOAK ? 500 : 15;
const runCount = process.env.SOAK ? 5000 : 200;
const MB = 2 ** 20;

/** The program prints its figures early and late; `allowed` says how much each may grow. */
async function assertFlat(t, [program, ...args], timeoutMs, allowed) {
  const output = await nodeOutput(['--expose-gc', fixture(program), ...args], { timeoutMs });
  t.diagnostic(output);
  const [early, late] = JSON.parse(output);
  for (const [name, growth] of Object.entries(allowed)) {
    assert.ok(late[name] - early[name] <= growth, `${name}: ${early[name]} to ${late[name]}`);
  }
}

test(`${jobCount} jobs in a row leave memory and descriptors flat`, needsProc, (t) => {
  const program = ['programs/many-jobs.js', join(scratchFolder(t), 'out.txt'), jobCount];
  return assertFlat(t, program, jobCount * 6000, {
    threads: 0,
    descriptors: 0,
    heapUsed: 2 * MB,
    arrayBuffers: 2 * MB,
    rss: 80 * MB,
  });
});

test('a run that fails leaves its rings to the next', deadline, async (t) => {
  const params = { path: join(scratchFolder(t), 'out.txt'), ending: 'failure' };
  const { mock } = t.mock.method(globalThis, 'SharedArrayBuffer');
  async function ringsMadeByRun() {
    mock.resetCalls();
    await assert.rejects(small.execute(params, { parallelism: 1, singleThread: true }));
    const made = mock.calls.map((call) => call.arguments);
    return made.filter(([bytes, sparse]) => bytes >= MB && !sparse).length;
  }
  assert.deepEqual([await ringsMadeByRun(), await ringsMadeByRun()], [1, 0]);
});

for (const [job, mode] of [
  ['keyed', { keepAliveMs: 600_000 }],
  ['files', { keepAliveMs: 600_000 }],
  ['keyed', { singleThread: true }],
]) {
  const title = `${runCount} runs of the ${job} job with ${Object.keys(mode)} leave memory flat`;
  test(title, needsProc, (t) => {
    const options = { parallelism: 2, ...mode };
    const setup = JSON.stringify({ job, folder: scratchFolder(t), count: runCount, options });
    return assertFlat(t, ['programs/same-job.js', setup], runCount * 1000, {
      heapUsed: 2 * MB,
      rss: (process.env.SOAK ? 120 : 60) * MB,
    });
  });
}
