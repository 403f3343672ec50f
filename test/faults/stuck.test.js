import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { endlessEmit, flood, stuckClose } from '../fixtures/faults.js';
import { startNode } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { SharedCount } from '../support/latch.js';
import { cliPath, fixture, scratchFolder } from '../support/paths.js';

const posix = { ...deadline, skip: process.platform === 'win32' };

for (const options of [
  { parallelism: 1 },
  { parallelism: 2 },
  { parallelism: 1, singleThread: true },
]) {
  test(`take ends an endless process call with ${JSON.stringify(options)}`, deadline, async () => {
    assert.deepEqual(await endlessEmit.collect({}, options), [0, 1, 2]);
  });
}

for (const singleThread of [false, true]) {
  test(`a stuck close holds up no other (singleThread: ${singleThread})`, deadline, async () => {
    const closed = new SharedCount();
    const run = stuckClose.start({ closed: closed.buffer }, { parallelism: 1, singleThread });
    await closed.reached(1);
    run.cancel();
    await assert.rejects(run.result, { name: 'AbortError' });
    assert.equal(closed.value, 2);
  });
}

for (const hasReader of [false, true]) {
  test(
    `cancel ends a write to a FIFO with ${hasReader ? 'an idle' : 'no'} reader`,
    posix,
    async (t) => {
      const path = join(scratchFolder(t), 'pipe');
      execFileSync('mkfifo', [path]);
      if (hasReader) {
        const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
        t.after(() => closeSync(reader));
      }
      const run = flood.start({ path }, { parallelism: 2 });
      await sleep(hasReader ? 1000 : 100);
      run.cancel();
      await assert.rejects(run.result, { name: 'AbortError' });
    },
  );
}

test('a second signal ends a job whose standard output nobody reads', posix, async () => {
  const args = [cliPath, 'run', fixture('pressure.js'), '--job', 'longLines', '-p', '2'];
  const { child, ended, printed } = startNode(args);
  await printed('x');
  child.stdout.pause();
  child.kill('SIGINT');
  assert.match((await once(child.stderr, 'data'))[0], /stopping on SIGINT/);
  // Any sooner, and it could be taken for an echo of the first.
  await sleep(1000);
  child.kill('SIGINT');
  assert.deepEqual(await once(child, 'exit'), [130, null]);
  child.stdout.resume();
  await ended;
});
