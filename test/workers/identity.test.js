import assert from 'node:assert/strict';
import { test } from 'node:test';
import { nodeOutput } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { project } from '../support/project.js';

const program = (guard) => `import { isMainThread } from 'node:worker_threads';
  import { defineJob, isMain } from 'millrace';
  const times = (factor) => defineJob(import.meta.url, (env) => env.fromElements(1).map((n) => n * factor));
  const show = (job) => job.collect({}, { parallelism: 1 }).then(String, ({ message }) => message).then(console.log);
  const guard = ${guard};
  const sound = times(2);
  if (guard) await show(sound);
  if (guard) await show(times(3));
  export const other = times(4);`;

test('a job that tsx compiles to CommonJS may be defined after a guard', deadline, async (t) => {
  const job = `const { defineJob, isMain } = require('millrace');
    const main: boolean = isMain(__filename);
    const job = defineJob(__filename, (env) => env.fromElements(1));
    if (main) job.collect().then(console.log);`;
  const cwd = project(t, { 'package.json': {}, 'job.ts': job });
  assert.equal(await nodeOutput(['--import', 'tsx', 'job.ts'], { cwd }), '[ 1 ]\n');
});

for (const [name, file, text, flags = []] of [
  ['isMain', 'job.js', program('isMain(import.meta.url)')],
  ['isMainThread, on one line', 'job.js', program('isMainThread').replaceAll('\n', '')],
  ['isMain, under tsx', 'job.ts', program('isMain(import.meta.url)'), ['--import', 'tsx']],
]) {
  test(`a factory's job is refused behind ${name}, and runs outside`, deadline, async (t) => {
    const printed = await nodeOutput([...flags, file], { cwd: project(t, { [file]: text }) });
    assert.match(printed, /^2\n.*did not define this job.*isMain block/);
  });
}
