import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { test } from 'node:test';
import { awaitsSignal, echoParams, endless, waysToBeStuck } from '../fixtures/control.js';
import { deadline, failureOf, startFor, tinyRings } from '../support/jobs.js';
import { SharedLatch } from '../support/latch.js';

const single = { parallelism: 1, ...tinyRings };

test('cancel ends a job', { ...deadline, concurrency: true }, async (t) => {
  const cancelWhile = (way) =>
    t.test(`whose sink ${way}`, async () => {
      const entered = new SharedLatch();
      const run = endless.start({ entered: entered.buffer, way }, single);
      await entered.opened();
      run.cancel();
      await assert.rejects(run.result, { name: 'AbortError' });
    });
  await Promise.all(waysToBeStuck.map(cancelWhile));
});

test('cancel before the threads have loaded ends the job', deadline, async () => {
  const run = endless.start({}, single);
  run.cancel();
  await assert.rejects(run.result, { name: 'AbortError' });
});

test('cancel aborts ctx.signal', deadline, async (t) => {
  const [entered, aborted] = [new SharedLatch(), new SharedLatch()];
  const run = startFor(t, awaitsSignal, { entered: entered.buffer, aborted: aborted.buffer });
  await entered.opened();
  run.cancel();
  await assert.rejects(run.result, { name: 'AbortError' });
  assert.equal(aborted.value, 1);
});

test("an aborted signal rejects with the signal's reason", deadline, async () => {
  const entered = new SharedLatch();
  const controller = new AbortController();
  const reason = new Error('enough');
  const options = { ...single, signal: controller.signal };
  const failure = failureOf(endless.execute({ entered: entered.buffer }, options));
  await entered.opened();
  controller.abort(reason);
  assert.equal(await failure, reason);

  const enteredAgain = new SharedLatch();
  assert.equal(await failureOf(endless.execute({ entered: enteredAgain.buffer }, options)), reason);
  assert.equal(enteredAgain.value, 0);
});

test('a job adds no signal handler and leaves no listener behind', deadline, async () => {
  const handlers = () => ['SIGINT', 'SIGTERM'].map((name) => process.listenerCount(name));
  const before = handlers();
  const { signal } = new AbortController();
  const run = echoParams.start({}, { signal });
  assert.deepEqual(handlers(), before);
  await run.result;
  assert.deepEqual(getEventListeners(signal, 'abort'), []);
});
