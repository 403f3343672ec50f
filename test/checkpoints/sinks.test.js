import assert from 'node:assert/strict';
import { once } from 'node:events';
import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { COUNT, returned, written } from '../fixtures/committing.js';
import { linesOf, nodeOutput, startNode } from '../support/child.js';
import { ascending, deadline, range, startFor } from '../support/jobs.js';
import { cliPath, fixture, projectRoot, scratchFolder } from '../support/paths.js';

const ROWS = range(COUNT).map((n) => `${n},${2 * n}`);
const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder).sort() : []);
const shownIn = (folder) => namesIn(folder).filter((name) => !name.startsWith('.'));
const textsIn = (folder) => shownIn(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
const useSink = (path, options) => (process.env.SINK = JSON.stringify({ path, options }));

async function until({ signal }, isTrue) {
  while (!isTrue()) await sleep(2, undefined, { signal });
}

function setUp(t, name = '') {
  const folder = scratchFolder(t);
  const [dir, out, hurry] = ['saved', 'out', 'hurry'].map((entry) => join(folder, entry));
  const options = (parallelism = 1) => ({ parallelism, checkpoint: { dir, intervalMs: 30 } });
  useSink(`${out}/${name}`);
  return {
    dir,
    out,
    params: { hurry },
    options,
    hurry: () => writeFileSync(hurry, ''),
    async runAWhile(parallelism) {
      const run = startFor(t, written, { hurry }, options(parallelism));
      await until(t, () => run.metrics().recordsRead > 0);
      await until(t, () => run.metrics().checkpoints.completed >= 4);
      await run.stop();
    },
    finish(parallelism) {
      this.hurry();
      return written.execute({ hurry }, options(parallelism));
    },
  };
}

function rowsIn(folder) {
  assert.deepEqual(namesIn(folder), shownIn(folder));
  const files = textsIn(folder).map(linesOf);
  for (const lines of files) assert.equal(lines.shift(), 'n,twice');
  return files.flat();
}

test('one file keeps its order, header and columns across resumes', deadline, async (t) => {
  const job = setUp(t, 'all.csv');
  await job.runAWhile();
  await job.runAWhile();
  assert.deepEqual(shownIn(job.out), []);
  await job.finish();
  assert.deepEqual(rowsIn(job.out), ROWS);
});

test('the parts of a damaged checkpoint are taken back', deadline, async (t) => {
  const job = setUp(t);
  await job.runAWhile(2);
  assert.ok(shownIn(job.out).length > 0);
  truncateSync(join(job.dir, namesIn(job.dir).at(-1)), 20);
  await job.finish(3);
  assert.deepEqual(rowsIn(job.out).sort(), ROWS.toSorted());
});

test('a changed sink or a missing staged file is refused', deadline, async (t) => {
  const job = setUp(t, 'all.csv');
  const path = join(job.out, 'all.csv');
  await job.runAWhile();
  const staged = namesIn(job.out);
  for (const [message, ...sink] of [
    [/holds output for .*all\.csv/, join(job.out, 'other.csv')],
    [/holds output for/, '-'],
    [/another format/, path, { gzip: true }],
    [/other columns/, path, { columns: ['twice', 'n'] }],
  ]) {
    useSink(...sink);
    await assert.rejects(job.finish(), { name: 'PlanError', message });
    assert.deepEqual(namesIn(job.out), staged);
  }
  useSink(path);
  rmSync(join(job.out, staged[0]));
  await assert.rejects(job.finish(), { name: 'PlanError', message: /which is missing/ });
});

test('without checkpoints, the next run removes what a killed one staged', deadline, async (t) => {
  const job = setUp(t, 'all.csv');
  const args = ['run', fixture('committing.js'), '--job', 'written', `hurry=${job.params.hurry}`];
  const { child, ended } = startNode([cliPath, ...args, '-p', '2']);
  ended.catch(() => {});
  await until(t, () => namesIn(job.out).some((name) => name.endsWith('.tmp')));
  child.kill('SIGKILL');
  await once(child, 'close');
  job.hurry();
  await written.execute(job.params, { parallelism: 1 });
  assert.deepEqual(namesIn(job.out), ['all.csv']);
});

test('collect gives the records of earlier runs too', deadline, async (t) => {
  const job = setUp(t);
  const abort = new AbortController();
  const first = returned.collect(job.params, { ...job.options(2), signal: abort.signal });
  await until(t, () => namesIn(job.dir).some((name) => /^checkpoint-0*([4-9]|[1-9]\d)/.test(name)));
  abort.abort();
  await assert.rejects(first, { name: 'AbortError' });
  job.hurry();
  const records = await returned.collect(job.params, job.options(3));
  assert.deepEqual(records.sort(ascending), range(COUNT));
});

for (const leave of ['cancel', 'stop']) {
  test(`a slow reader of stream misses nothing after ${leave}`, deadline, async (t) => {
    const job = setUp(t);
    const seen = new Set();
    job.hurry();
    const stream = returned.stream(job.params, job.options());
    for await (const n of stream) {
      seen.add(n);
      if (n < 10) continue;
      await sleep(200);
      if (leave === 'stop') await stream.stop();
      break;
    }
    for await (const n of returned.stream(job.params, job.options())) seen.add(n);
    assert.deepEqual([...seen].sort(ascending), range(COUNT));
  });
}

test('the transactional sink delivers each order once, killed or not', deadline, async (t) => {
  const { dir, out, params } = setUp(t);
  const count = 300_000;
  const example = join(projectRoot, 'examples', 'transactional-sink.ts');
  const args = [cliPath, 'run', example, `outbox=${out}`, `count:=${count}`];
  const assertDelivered = () => {
    const orders = textsIn(out).flatMap(linesOf);
    assert.equal(orders.length, count);
    assert.equal(new Set(orders).size, count);
    rmSync(out, { recursive: true });
  };
  await nodeOutput(args);
  assertDelivered();

  // Held in its first delivery. Had it finished, the next run would start afresh, with other batches.
  const env = { ...process.env, BLOCK_AT: 'from-order', GATE: params.hurry };
  const blocking = ['--import', fixture('programs/blocking.js')];
  const { child, ended, printed } = startNode([...blocking, ...args, '--checkpoint', dir], { env });
  await printed('blocked');
  child.kill('SIGKILL');
  await assert.rejects(ended);
  await nodeOutput([...args, '--checkpoint', dir]);
  assertDelivered();
});
