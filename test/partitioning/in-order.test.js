import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { defineJob, untilEnd } from 'millrace';
import * as jobs from '../fixtures/in-order.js';
import { byLabel, deadline, range, startFor, tinyRings } from '../support/jobs.js';
import { SharedCount, SharedLatch } from '../support/latch.js';
import { scratchFolder } from '../support/paths.js';
import { seededRandom } from '../support/random.js';

/** Names the first difference, since a diff of long lists is slow and unreadable. */
async function assertOrdered(params, options) {
  const actual = await jobs.ordered.collect(params, { parallelism: 2, ...options });
  const expected = jobs.modelOf(params);
  const label = JSON.stringify({ ...params, ...options });
  const at = expected.findIndex((n, index) => actual[index] !== n);
  assert.equal(at, -1, `Record ${at} is ${actual[at]}, not ${expected[at]}: ${label}`);
  assert.equal(actual.length, expected.length, label);
}

for (const [name, params, options] of [
  ['a parallel generate', { route: ['map'] }, { parallelism: 3 }],
  ['a parallel fromSequence', { source: 'fromSequence', route: ['map'] }, { parallelism: 3 }],
  ['a source alone', { route: [] }],
  ['a single source', { source: 'fromCollection', route: ['map'] }],
  ['an async source', { source: 'fromSource', route: ['balance'] }],
  ['balance', { route: ['balance'] }],
  ['rebalance', { route: ['rebalance'] }],
  ['shuffle', { route: ['shuffle'] }],
  ['two parallel stretches', { route: ['balance', 'flatMap', 'wider'] }],
  ['an earlier inOrder', { route: ['flatMap', 'inOrder', 'balance', 'filter'] }],
  ['filter and flatMap', { route: ['filter', 'flatMap'] }],
  ['a filter that leaves almost nothing', { route: ['sparse', 'rebalance'] }],
  ['mapAsync', { route: ['mapAsync', 'flatMap'] }],
  ['unchained operators', { route: ['flatMap', 'filter'], unchained: true }],
  ['tiny rings', { route: ['flatMap', 'balance', 'flatMap'] }, tinyRings],
  ['a single thread', { route: ['balance', 'flatMap', 'mapAsync'] }, { singleThread: true }],
  ['a side output', { route: ['sideOutput', 'flatMap'] }],
  ['take and concat', { route: ['map', 'take', 'balance', 'concat', 'map'] }, tinyRings],
  ['an empty source', { count: 0, route: ['balance'] }],
  ['fewer records than subtasks', { count: 2, route: ['shuffle'] }, { parallelism: 3 }],
]) {
  test(`inOrder gives the source's order with ${name}`, deadline, () =>
    assertOrdered({ source: 'generate', count: 20_000, ...params }, options),
  );
}

test('inOrder gives files by path, then by position', deadline, async (t) => {
  const folder = scratchFolder(t);
  const sizes = { 'a.txt': 3, 'b.txt': 600_000, 'c.txt': 0, 'd.txt.gz': 50_000, 'e.txt': 1 };
  let count = 0;
  for (const [name, size] of Object.entries(sizes)) {
    const text = range(size, count).join('\n');
    writeFileSync(join(folder, name), name.endsWith('.gz') ? gzipSync(text) : text);
    count += size;
  }
  await assertOrdered({ files: folder, count, route: ['map'] }, { parallelism: 3 });
  await assertOrdered({ files: folder, count, route: ['balance', 'filter'] });
});

for (const seed of range(16, 1)) {
  test(`inOrder agrees with a plain loop on random job ${seed}`, deadline, () => {
    const { integer, pick } = seededRandom(seed);
    const params = {
      source: pick(Object.keys(jobs.sources)),
      count: integer(1, pick([50, 8000])),
      route: range(integer(1, 4)).map(() => pick(Object.keys(jobs.steps))),
      unchained: integer(0, 4) === 0,
    };
    const mode = pick([{}, tinyRings, tinyRings, { singleThread: true }]);
    return assertOrdered(params, { parallelism: integer(1, 3), seed, ...mode });
  });
}

test('two ordered branches and a keyed one share a source', deadline, async () => {
  const [count, options] = [10_000, { parallelism: 2, ...tinyRings }];
  const all = range(count, 1);
  const records = await jobs.twoBranches.collect({ count }, options);
  assert.deepEqual(byLabel(records), { all, some: all.filter((n) => n % 3 !== 0) });
  const { counters } = await jobs.twoBranches.execute({ count }, options);
  assert.equal(counters.sum, (count * (count + 1)) / 2);
});

test('records emitted at the end come after all others', deadline, async () => {
  const records = await jobs.withFooters.collect({ count: 5000 }, { parallelism: 2 });
  assert.deepEqual(records, [...range(5000), 'footer', 'footer']);
});

test('stop ends an ordered stream with no gap in it', deadline, async (t) => {
  const [seen, records] = [new SharedCount(), []];
  const run = jobs.endless.stream({ buffer: seen.buffer }, { parallelism: 3, signal: t.signal });
  void seen.reached(5000).then(() => run.stop());
  for await (const n of run) records.push(n);
  assert.ok(records.length >= 5000);
  assert.equal(
    records.findIndex((n, index) => n !== index),
    -1,
  );
});

test('operators after inOrder default to one subtask', deadline, async () => {
  assert.deepEqual(await jobs.afterMerge.collect({}, { parallelism: 2 }), [1, 1, 1]);
});

test('a stuck record holds the source back, so memory stays bounded', deadline, async (t) => {
  const [count, passed, release] = [2_000_000, new SharedCount(), new SharedLatch()];
  t.after(() => release.open());
  const params = { count, passed: passed.buffer, release: release.buffer };
  const run = startFor(t, jobs.heldBack, params, { parallelism: 2 });
  const ahead = await passed.settled();
  assert.ok(ahead < count / 4, `${ahead} records ran ahead.`);
  release.open();
  assert.deepEqual({ ...(await run.result).counters }, { inPlace: count });
});

const same = (value) => value;
const ten = (env) => env.fromSequence(1, 10);

for (const [cause, build] of Object.entries({
  keyBy: (env) => ten(env).keyBy(same).reduce(same).map(same),
  broadcast: (env) => ten(env).broadcast().map(same),
  'several streams': (env) => ten(env).union(ten(env)).map(same),
  unordered: (env) => ten(env).mapAsync(async (n) => n, { concurrency: 4, ordered: false }),
  'several subtasks': (env) => env.fromSource(() => [1], { bounded: true }).setParallelism(2),
})) {
  test(`inOrder is refused with the reason "${cause}"`, () => {
    const job = defineJob(import.meta.url, (env) => build(env).inOrder());
    assert.throws(() => job.plan({}, { parallelism: 2 }), {
      name: 'PlanError',
      message: new RegExp(`(?=[^]*inOrder)(?=[^]*${cause})`, 'i'),
    });
  });
}

test('a window that combines before its edge may stand before inOrder', deadline, async () => {
  const job = defineJob(import.meta.url, (env) =>
    env
      .fromSequence(1, 100)
      .map((n) => ({ key: n % 2, n }))
      .windowAll(untilEnd())
      .sum('n')
      .inOrder(),
  );
  const records = await job.collect({}, { singleThread: true, parallelism: 2 });
  assert.deepEqual(records, [{ value: 5050 }]);
});
