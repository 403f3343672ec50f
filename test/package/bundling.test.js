import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { defineJob } from 'millrace';
import { nodeOutput, runNode } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { projectRoot, scratchFolder } from '../support/paths.js';

const MAIN = `import { isMainThread } from 'node:worker_threads';
import { doubles } from './job.js';
if (!isMainThread) throw new Error('A worker ran the program.');
const options = { inputs: { rows: [1, 2] }, parallelism: 1, singleThread: process.argv[2] === 'single' };
doubles.collect({}, options).then((rows) => console.log(rows.join()));`;

/** Bundles a small program, and returns the path of its entry. */
async function bundle(t, format, entryPoints, external, flags) {
  const app = scratchFolder(t);
  const url = format === 'esm' ? 'import.meta.url' : '__filename';
  mkdirSync(join(app, 'node_modules'));
  symlinkSync(projectRoot, join(app, 'node_modules/millrace'), 'junction');
  writeFileSync(
    join(app, 'package.json'),
    JSON.stringify({ type: format === 'esm' ? 'module' : 'commonjs' }),
  );
  writeFileSync(join(app, 'main.ts'), MAIN);
  writeFileSync(
    join(app, 'job.ts'),
    `import { defineJob } from 'millrace';
    export const doubles = defineJob(${url}, (env) => env.fromInput<number>('rows').map((n) => n * 2));`,
  );
  const fixed = { bundle: true, platform: 'node', outdir: 'out', logLevel: 'error' };
  await build({ ...fixed, absWorkingDir: app, format, entryPoints, external, ...flags });
  return join(app, 'out/main.js');
}

for (const format of ['esm', 'cjs']) {
  test(
    `${format}: a bundle runs with the package and the job left external`,
    deadline,
    async (t) => {
      const main = await bundle(t, format, ['main.ts', 'job.ts'], ['millrace', './job.js']);
      assert.equal(await nodeOutput([main]), '2,4\n');
    },
  );

  test(
    `${format}: a bundle that holds the package runs on one thread only, and says why`,
    deadline,
    async (t) => {
      const main = await bundle(t, format, ['main.ts'], []);
      assert.match(
        (await runNode([main])).stderr,
        /PlanError: Millrace cannot find its worker file.*external/,
      );
      assert.equal(await nodeOutput([main, 'single']), '2,4\n');
    },
  );
}

for (const minify of [false, true]) {
  test(`a bundle made with --keep-names${minify ? ' --minify' : ''} runs`, deadline, async (t) => {
    const main = await bundle(t, 'esm', ['main.ts'], [], { keepNames: true, minify });
    assert.equal(await nodeOutput([main, 'single']), '2,4\n');
  });
}

test('a job whose module is not on disk says so', deadline, async (t) => {
  const job = defineJob(join(scratchFolder(t), 'gone.js'), (env) => env.fromElements(1));
  await assert.rejects(job.collect(), /there is no file at .*gone\.js.*bundled/);
});
