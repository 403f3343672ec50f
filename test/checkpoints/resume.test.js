import assert from 'node:assert/strict';
import {
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
  existsSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { edited, RECORDS, shapeNames, stateful } from '../fixtures/checkpoints.js';
import { assertSameRecords, deadline } from '../support/jobs.js';

function folder(t) {
  const dir = mkdtempSync(join(tmpdir(), 'millrace-checkpoints-'));
  t.after(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Stops the job once its source has made `count` records. It cannot finish first. */
async function runFor(job, params, options, count) {
  // Beyond `count`, so that the stop usually meets records in flight.
  process.env.MOST_PER_RUN = String(3 * count);
  const defaults = { singleThread: true, parallelism: 2, channelBytes: 1024 };
  const run = job.stream(params, { ...defaults, ...options });
  const watch = setInterval(() => run.metrics().subtasks[0].recordsIn >= count && run.stop(), 1);
  const records = [];
  try {
    for await (const record of run) records.push(record);
  } finally {
    clearInterval(watch);
    delete process.env.MOST_PER_RUN;
  }
  return { records, result: await run.result };
}

for (const [index, shape] of shapeNames.entries()) {
  test(
    `${shape}: stopping and resuming at other parallelisms changes nothing`,
    { timeout: 60_000 },
    async (t) => {
      const checkpoint = { dir: folder(t), intervalMs: 5 };
      const whole = await runFor(stateful, { shape }, { parallelism: 1 }, Infinity);
      const records = [];
      let runs = 0;
      let result;
      do {
        const options = {
          checkpoint,
          parallelism: 1 + ((index + runs) % 3),
          singleThread: runs !== 1,
        };
        const part = await runFor(stateful, { shape }, options, runs++ < 3 ? 500 : Infinity);
        records.push(...part.records);
        result = part.result;
      } while (result.stopped);
      assert.equal(runs, 4);
      assertSameRecords(records, whole.records);
      assert.deepEqual(result.counters, whole.result.counters);
      assert.deepEqual(readdirSync(checkpoint.dir), []);
    },
  );
}

/** Leaves two checkpoints of a job that is part of the way through. */
async function interrupted(t, edits, params = {}) {
  const options = { checkpoint: { dir: folder(t), intervalMs: 60_000 } };
  t.after(() => delete process.env.EDITS);
  process.env.EDITS = edits;
  const first = await runFor(edited, params, options, 100);
  const second = await runFor(edited, params, options, 100);
  assert.ok(second.result.stopped);
  const resume = (newEdits = edits, newParams = params) => {
    process.env.EDITS = newEdits;
    return runFor(edited, newParams, options, Infinity);
  };
  const { dir } = options.checkpoint;
  const files = readdirSync(dir).map((name) => join(dir, name));
  return { first: first.records, second: second.records, resume, files, options };
}

const wholeRun = async () => (await runFor(edited, {}, {}, Infinity)).records;

test('a uid lets state survive an edit', deadline, async (t) => {
  const { first, second, resume } = await interrupted(t, 'uid');
  const { records } = await resume('uid map');
  assertSameRecords([...first, ...second, ...records], await wholeRun());
});

test('a checkpoint that does not fit is refused, and stays usable', deadline, async (t) => {
  const { first, second, resume } = await interrupted(t, '', { day: 1, nested: { a: 1, b: 2 } });
  await assert.rejects(resume('map'), {
    name: 'PlanError',
    message: /Keyed Aggregation has no owner.*uid/,
  });
  await assert.rejects(resume('groups'), {
    name: 'PlanError',
    message: /setMaxParallelism\(128\)/,
  });
  await assert.rejects(resume('', { day: 2, nested: { a: 1, b: 2 } }), {
    message: /params have changed \(day\)/,
  });
  const { records } = await resume('', { nested: { b: 2, a: 1 }, day: 1 });
  assert.equal(first.length + second.length + records.length, RECORDS);
});

test('a folder that a live run holds is refused', deadline, async (t) => {
  const options = { singleThread: true, checkpoint: { dir: folder(t) } };
  const holder = edited.stream({}, options);
  await holder[Symbol.asyncIterator]().next();
  await assert.rejects(edited.collect({}, options), {
    name: 'PlanError',
    message: /in use by another run/,
  });
  holder.cancel();
  await assert.rejects(holder.result, { name: 'AbortError' });
});

test('a torn newest checkpoint gives way to the one before', deadline, async (t) => {
  const { first, resume, files } = await interrupted(t, '');
  assert.equal(files.length, 2);
  writeFileSync(files[1], readFileSync(files[1]).subarray(0, -3));
  const { records } = await resume();
  assertSameRecords([...first, ...records], await wholeRun());
});

test(
  'with every checkpoint damaged, the job does not start afresh in silence',
  deadline,
  async (t) => {
    const { resume, files } = await interrupted(t, '');
    for (const file of files) writeFileSync(file, 'nonsense');
    await assert.rejects(resume(), { name: 'PlanError', message: /damaged.*delete it/ });
  },
);

test(
  'a full disk leaves the last good checkpoint usable',
  { ...deadline, skip: !existsSync('/dev/full') },
  async (t) => {
    const { first, second, resume, options } = await interrupted(t, '');
    symlinkSync('/dev/full', join(options.checkpoint.dir, 'checkpoint.tmp'));
    await assert.rejects(runFor(edited, {}, options, 100), {
      name: 'JobError',
      message: /ENOSPC.*intact/,
    });
    const { records } = await resume();
    assertSameRecords([...first, ...second, ...records], await wholeRun());
  },
);
