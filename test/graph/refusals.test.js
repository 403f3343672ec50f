import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineJob, PlanError } from 'millrace';

const same = (value) => value;
const ten = (env) => env.fromSequence(1, 10);
const mapped = (env) => ten(env).map(same);

const refusals = {
  'forward between unequal parallelism': [
    (env) => ten(env).name('narrow').forward().map(same).name('wide').setParallelism(4),
    [/narrow/, /wide/, /\b2\b/, /\b4\b/, /rebalance|rescale/],
  ],
  'repartitioning a keyed stream': [(env) => ten(env).keyBy(same).shuffle().map(same), [/key/i]],
  'parallelism above maxParallelism': [
    (env) => mapped(env.setParallelism(8).setMaxParallelism(4)),
    [/\b8\b/, /\b4\b/, /max/i],
  ],
  'parallelism 0 on an operator': [(env) => mapped(env).setParallelism(0), [/parallelism.*\b0/i]],
  'parallelism 0 on env': [(env) => mapped(env.setParallelism(0)), [/parallelism.*\b0/i]],
  'parallelism 0 in the options': [mapped, [/parallelism.*\b0/i], { parallelism: 0 }],
  'a fractional parallelism': [(env) => mapped(env).setParallelism(1.5), [/1\.5/]],
  'parallelism past the thread limit': [mapped, [/512/, /513/], { parallelism: 513 }],
  'slot sharing groups that together pass the thread limit': [
    (env) => ten(env.setParallelism(300)).rescale().map(same).slotSharingGroup('apart'),
    [/512/, /600/],
  ],
  'maxParallelism above 32768': [(env) => mapped(env.setMaxParallelism(32769)), [/32768/]],
  'a job with no operators': [() => {}, [/source|nothing/i]],
  'a source alone': [(env) => void ten(env), [/source|nothing/i]],
  'a parallel fromElements': [
    (env) => env.fromElements(1, 2).setParallelism(2).map(same),
    [/parallelism|subtask/i],
  ],
  'a parallel fromCollection': [
    (env) => env.fromCollection([1, 2]).setParallelism(2).map(same),
    [/parallelism|subtask/i],
  ],
  'a map without a function': [(env) => ten(env).map('upper'), [/map/i, /upper/]],
  'a rich function without its method': [(env) => ten(env).map({ open() {} }), [/map/i]],
  'keyBy without a function': [(env) => ten(env).keyBy('city').reduce(same), [/keyBy/]],
  'a fractional sequence': [(env) => env.fromSequence(1, 2.5).map(same), [/2\.5/]],
  'an async build function': [async (env) => mapped(env), [/promise|async/i]],
  'a ring that is too small': [mapped, [/channelBytes/, /1024/], { channelBytes: 16 }],
  'a misspelt option': [mapped, [/paralelism/], { paralelism: 2 }],
};

for (const [name, [build, patterns, options = { parallelism: 2 }]] of Object.entries(refusals)) {
  test(`${name} is refused before any thread starts`, async () => {
    const job = defineJob(import.meta.url, build);
    const isClear = (error) => {
      assert.ok(error instanceof PlanError, error);
      for (const pattern of patterns) assert.match(error.message, pattern);
      return true;
    };
    assert.throws(() => job.plan({}, options), isClear);
    assert.throws(() => job.start({}, options), isClear);
    await assert.rejects(job.execute({}, options), isClear);
  });
}

test('collect refuses a job that returns no stream', async () => {
  const job = defineJob(import.meta.url, (env) => void mapped(env));
  await assert.rejects(job.collect(), { name: 'PlanError', message: /return/ });
});

test('params that cannot reach a worker are refused', async () => {
  const job = defineJob(import.meta.url, mapped);
  await assert.rejects(job.collect({ callback() {} }), { name: 'PlanError', message: /params/ });
});

test('a missing file is refused when the job starts, and does not stop a plan', async () => {
  const job = defineJob(import.meta.url, (env) => env.readLines('no-such-file.txt').map(same));
  assert.equal(job.plan().nodes.length, 2);
  await assert.rejects(job.execute(), { name: 'PlanError', message: /no-such-file\.txt/ });
});
