import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { diagnosed, lines } from '../fixtures/diagnosed.js';
import { deadline } from '../support/jobs.js';

const findings = async (plant) =>
  (await diagnosed.execute({ plant }, { parallelism: 2 })).diagnosis;
const kinds = (diagnosis) => diagnosis.map(({ kind, operator }) => `${kind} ${operator}`);

test('a slow operator is picked out of its chain', deadline, async () => {
  assert.deepEqual(kinds(await findings('slow')), ['bottleneck slow']);
});

test('an operator that waits for promises is told to run more at once', deadline, async () => {
  const diagnosis = await findings('waiting');
  assert.deepEqual(kinds(diagnosis), ['bottleneck slow']);
  assert.match(diagnosis[0].advice, /concurrency/);
});

test('a hot key is named, with its share', deadline, async () => {
  const diagnosis = await findings('hot');
  assert.deepEqual(kinds(diagnosis), ['skew keyed']);
  const [{ key, share }, ...others] = diagnosis[0].keys;
  assert.equal(key, '<hot>');
  assert.ok(Math.abs(share - 0.4) < 0.15, `share ${share}`);
  assert.deepEqual(others, []);
});

test('too few keys are told apart from skew', deadline, async () => {
  const diagnosis = await findings('few');
  assert.deepEqual(kinds(diagnosis), ['few-keys keyed']);
  assert.deepEqual(diagnosis[0].keys.map(({ key }) => key).sort(), ['false', 'true']);
});

for (const plant of ['even', 'combined']) {
  test(`a healthy job is left alone (${plant})`, deadline, async () => {
    assert.deepEqual(await findings(plant), []);
  });
}

test('onProgress follows the input to its end', deadline, async () => {
  const reports = [];
  const onProgress = (report) => reports.push(report);
  await diagnosed.execute({ plant: 'waiting' }, { parallelism: 1, onProgress });
  for (const { progress, recordsRead } of reports) assert.equal(progress, recordsRead / 600);
  assert.ok(reports.length > 1);
  assert.deepEqual([reports.at(-1).progress, reports.at(-1).remainingMs], [1, 0]);

  await lines.collect({ path: fileURLToPath(import.meta.url) }, { singleThread: true, onProgress });
  assert.equal(reports.at(-1).progress, 1);
});

test('a throw in onProgress ends the job with that error', deadline, async () => {
  const error = new Error('no more');
  const onProgress = () => {
    throw error;
  };
  await assert.rejects(
    diagnosed.execute({ plant: 'waiting' }, { parallelism: 1, onProgress }),
    error,
  );
});
