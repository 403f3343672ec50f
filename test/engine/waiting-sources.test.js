import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connecting, sourceNames, waiting } from '../fixtures/waiting-sources.js';
import { deadline } from '../support/jobs.js';
import { SharedLatch } from '../support/latch.js';
import { scratchFolder } from '../support/paths.js';

// What a source leaves waiting under singleThread would keep this file from ever ending.
for (const singleThread of [false, true]) {
  const where = singleThread ? 'on a single thread' : 'on threads';
  for (const source of sourceNames) {
    for (const ending of ['stop', 'a stop with a checkpoint', 'take']) {
      test(`${ending} lets go of ${source} that is waiting, ${where}`, deadline, async (t) => {
        const cleanedUp = new SharedLatch();
        const params = { source, cleanedUp: cleanedUp.buffer, take: ending === 'take' };
        const checkpoint = ending.includes('checkpoint') ? { dir: scratchFolder(t) } : undefined;
        const run = waiting.stream(params, { singleThread, checkpoint });
        const records = [];
        for await (const record of run) if (records.push(record) && !params.take) void run.stop();
        assert.deepEqual([records, cleanedUp.value], [[1], 1]);
      });
    }
  }

  test(`stop ends a source that is still connecting, ${where}`, deadline, async () => {
    const began = new SharedLatch();
    const run = connecting.stream({ began: began.buffer }, { singleThread });
    await began.opened();
    assert.equal((await run.stop()).stopped, true);
  });
}
