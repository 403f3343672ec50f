// Needs git and the npm registry, so it runs as `npm run test:install`, not with `npm test`.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { linesOf, outputOf } from '../support/child.js';
import { assertSameRecords } from '../support/jobs.js';
import { fixture, projectRoot, scratchFolder } from '../support/paths.js';

const timeout = 300_000;
const run = (cwd, command, ...args) => outputOf(command, args, { cwd, timeoutMs: timeout });

async function assertCountsWords(t, source) {
  const app = scratchFolder(t);
  writeFileSync(join(app, 'package.json'), '{ "private": true, "type": "module" }');
  writeFileSync(join(app, 'book.txt'), 'to be or\nnot to be\n');
  for (const name of ['job.js', 'job.ts']) copyFileSync(fixture('word-count.js'), join(app, name));
  await run(app, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source);
  assert.ok(existsSync(join(app, 'node_modules/millrace/dist/types/index.d.ts')));

  const counts = Object.entries({ to: 2, be: 2, or: 1, not: 1 });
  for (const command of [
    [process.execPath, 'job.js', 'book.txt'],
    [join(app, 'node_modules/.bin/millrace'), 'run', 'job.ts', 'input=book.txt'],
  ]) {
    assertSameRecords(
      linesOf(await run(app, ...command)).map((line) => JSON.parse(line)),
      counts.map(([key, value]) => ({ key, value })),
    );
  }
  return app;
}

test('installed from a tarball, it counts words and runs benchmarks', { timeout }, async (t) => {
  const folder = scratchFolder(t);
  await run(projectRoot, 'npm', 'pack', '--pack-destination', folder);
  const app = await assertCountsWords(t, join(folder, readdirSync(folder)[0]));

  const bench = async (flags) =>
    JSON.parse(
      await run(
        app,
        join(app, 'node_modules/.bin/millrace'),
        'bench',
        '--json',
        ...flags.split(' '),
      ),
    );
  const { exchanges, partitioners } = await bench('--strategy global --shape event --run-ms 10');
  assert.equal(exchanges[0].imbalance, 2);
  assert.equal(partitioners[0].strategy, 'global');
  const { results } = await bench('job.ts input=book.txt -p 1,2 --runs 1');
  assert.deepEqual(
    results.map(({ sameResult }) => sameResult),
    [true, true],
  );

  writeFileSync(
    join(app, 'bench.js'),
    `import { benchStrategies } from 'millrace/bench';
     const { exchanges } = await benchStrategies({ strategies: ['global'], shapes: ['number'], runMs: 10 });
     console.log(exchanges[0].imbalance);`,
  );
  assert.equal(await run(app, process.execPath, 'bench.js'), '2\n');
  assert.ok(existsSync(join(app, 'node_modules/millrace/dist/types/bench/index.d.ts')));
});

test('installed from a git URL, it counts words', { timeout }, async (t) => {
  await assertCountsWords(t, `git+${pathToFileURL(projectRoot)}`);
});

const JOB = "(env) => env.fromInput('rows').map((n) => n * 2)";
const RUN = '{}, { inputs: { rows: [1, 2] }, parallelism: 1 }';
const PRINT = `job.collect(${RUN}).then((rows) => console.log(rows.join()));`;
const TYPED_JOB = `import { defineJob } from 'millrace';
  enum Factor { Two = 2 }
  export const job = defineJob(import.meta.url, (env) => env.fromInput<number>('rows').map((n) => n * Factor.Two));`;
const PROGRAMS = {
  'package.json': '{ "private": true }',
  'job.mjs': `import { defineJob } from 'millrace'; export const job = defineJob(import.meta.url, ${JOB});`,
  'main.mjs': `import { job } from './job.mjs'; ${PRINT}`,
  'job.cjs': `exports.job = require('millrace').defineJob(__filename, ${JOB});`,
  'main.cjs': `const { job } = require('./job.cjs'); ${PRINT}`,
  'typed.mts': TYPED_JOB,
  'main.mts': `import { job } from './typed.mjs'; ${PRINT}`,
  // With no "type" in package.json, tsx compiles these two to CommonJS.
  'plain.ts': TYPED_JOB,
  'main.ts': `import { job } from './plain'; ${PRINT}`,
  'job.test.ts': `import { defineJob } from 'millrace';
    import { expect, test } from 'vitest';
    import { job } from './plain';
    test('on threads', async () => expect(await job.collect(${RUN})).toEqual([2, 4]), 60_000);
    test('defined in a test', async () => {
      const local = defineJob(import.meta.url, ${JOB});
      expect(await local.collect({}, { inputs: { rows: [4] }, singleThread: true })).toEqual([8]);
    });`,
};

test('it runs from ES modules, CommonJS, tsx and vitest', { timeout }, async (t) => {
  const app = scratchFolder(t);
  await run(projectRoot, 'npm', 'pack', '--pack-destination', app);
  const [tarball] = readdirSync(app);
  for (const [name, text] of Object.entries(PROGRAMS)) writeFileSync(join(app, name), text);
  const packages = [`./${tarball}`, 'tsx@4', 'vitest@4'];
  await run(app, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages);

  const bin = (name) => join(app, 'node_modules/.bin', name);
  for (const command of [
    [process.execPath, 'main.mjs'],
    [process.execPath, 'main.cjs'],
    [bin('tsx'), 'main.mts'],
    [bin('tsx'), 'main.ts'],
  ]) {
    assert.equal(await run(app, ...command), '2,4\n', command[1]);
  }
  const report = JSON.parse(await run(app, bin('vitest'), 'run', '--reporter=json'));
  assert.equal(report.numPassedTests, 2);
});
