import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { busySource, slowSink, stuckSink, trickle } from '../fixtures/pressure.js';
import { deadline, startFor, tinyRings } from '../support/jobs.js';
import { SharedCount, SharedLatch } from '../support/latch.js';

const slowSinks = {
  'a source': { producer: 'source' },
  'one endless flatMap': { producer: 'flatMap' },
  'one endless process call': { producer: 'process' },
  'one endless flatMap, when async': { producer: 'flatMap', async: true },
  'one endless flatMap, when async and chained': {
    producer: 'flatMap',
    async: true,
    chained: true,
  },
  'a source, when async and chained': { producer: 'source', async: true, chained: true },
};

for (const [name, shape] of Object.entries(slowSinks)) {
  test(`a slow sink holds back ${name}`, deadline, async (t) => {
    const [produced, consumed] = [new SharedCount(), new SharedCount()];
    const params = { ...shape, produced: produced.buffer, consumed: consumed.buffer, maxLead: 200 };
    const run = startFor(t, slowSink, params, { parallelism: 1, ...tinyRings });
    await Promise.race([consumed.reached(2000), run.result]);
    run.cancel();
    await assert.rejects(run.result, { name: 'AbortError' });
  });
}

async function startStuck(t, widths, options) {
  const [produced, opened, gate] = [new SharedCount(), new SharedCount(), new SharedLatch()];
  t.after(() => gate.open());
  const buffers = { produced: produced.buffer, opened: opened.buffer, gate: gate.buffer };
  startFor(t, stuckSink, { ...widths, ...buffers }, options);
  await opened.reached(widths.sinks);
  return { produced, gate, ahead: await produced.settled() };
}

test('default rings hold a bounded amount, and the producer resumes', deadline, async (t) => {
  const { produced, gate, ahead } = await startStuck(t, { producers: 1, sinks: 1 });
  assert.ok(ahead * 100 < 32e6, `${ahead} records of 100 bytes are waiting`);
  gate.open();
  await produced.reached(ahead * 3);
});

/** Looks at several spans, as the compiler and collector are still busy just after a start. */
async function assertQuiet() {
  const shares = [];
  while (shares.length < 10) {
    const before = process.cpuUsage();
    await sleep(300);
    const { user, system } = process.cpuUsage(before);
    shares.push((user + system) / 300_000);
    if (shares.at(-1) < 0.05) return;
  }
  assert.fail(`Shares of a core used: ${shares}`);
}

test('sixteen blocked or starved subtasks do not spin', deadline, async (t) => {
  await startStuck(t, { producers: 8, sinks: 8 }, tinyRings);
  await assertQuiet();
});

test('an idle job uses almost no CPU, and passes a lone record on', deadline, async (t) => {
  const [sent, arrived] = [new SharedCount(), new SharedCount()];
  startFor(t, trickle, { sent: sent.buffer, arrived: arrived.buffer }, { parallelism: 2 });
  await arrived.reached(sent.add());
  await assertQuiet();
  for (let round = 0; round < 20; round++) await arrived.reached(sent.add());
});

test('a slow source does not keep records back to fill a batch', deadline, async () => {
  const params = { arrived: new SharedCount().buffer };
  const { counters } = await busySource.execute(params, { parallelism: 1 });
  assert.ok(counters.sent < 50, `${counters.sent} were sent before the first arrived`);
});
