import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { nodeOutput, runNode } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { cliPath } from '../support/paths.js';
import { project } from '../support/project.js';

/** A job that gives what an expression is in a worker. */
const jobOf = (expression) => `import { defineJob } from 'millrace';
  export const job = defineJob(import.meta.url, (env) => env.fromElements(0).map(() => (${expression})));`;
const run = (cwd, file) => runNode([cliPath, 'run', file, '-p', '1'], { cwd });

async function valueOf(cwd, file) {
  const { code, stdout, stderr } = await run(cwd, file);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

const FIELD = `class Base { constructor() { Object.assign(this, { size: 7 }); } }
  class Box extends Base { size!: number; }
  export const field = new Box().size ?? 'reset';`;
const OLD_TARGET = { compilerOptions: { target: 'ES2020' } };

test('a worker computes what a caller under tsx does', deadline, async (t) => {
  const cwd = project(t, {
    'tsconfig.json': {
      extends: './base.json',
      compilerOptions: {
        allowJs: true,
        paths: { '@/*': ['./lib/*'] },
        jsx: 'react',
        jsxFactory: 'h',
      },
    },
    'base.json': OLD_TARGET,
    'lib/field.ts': FIELD,
    'lib/view.jsx': 'const h = (tag, _, text) => tag + text; export const view = <b>!</b>;',
    'job.tsx': `import { field } from '@/field';
      import { view } from './lib/view';
      const h = (tag: string) => tag;
      const thrice = (method: () => number) => () => method() * 3;
      class Price { static zero = new Price(); @thrice net() { return 4; } }
      export const values = () => [field, view, <i />, Price.zero.net(), Price.name];
      ${jobOf('values()')}`,
    'main.ts': `import { job, values } from './job';
      console.log(JSON.stringify([values(), ...(await job.collect({}, { parallelism: 1 }))]));`,
  });
  const expected = [7, 'b!', 'i', 12, 'Price'];
  const printed = await nodeOutput(['--import', 'tsx', 'main.ts'], { cwd });
  assert.deepEqual(JSON.parse(printed), [expected, expected]);
});

test('a change to tsconfig.json counts, although the files are cached', deadline, async (t) => {
  const cwd = project(t, {
    'job.ts': `${FIELD}
      let style; const note = (...given: unknown[]) => void (style = given.length);
      class Noted { @note method() {} }
      ${jobOf('[field, style]')}`,
  });
  assert.deepEqual(await valueOf(cwd, 'job.ts'), ['reset', 2]);
  const compilerOptions = { experimentalDecorators: true, useDefineForClassFields: false };
  writeFileSync(join(cwd, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  assert.deepEqual(await valueOf(cwd, 'job.ts'), [7, 3]);
});

test('a tsconfig.json whose base is missing is ignored, with a warning', deadline, async (t) => {
  const cwd = project(t, {
    'tsconfig.json': { extends: 'absent' },
    'job.ts': jobOf('1 as number'),
  });
  const { stdout, stderr } = await run(cwd, 'job.ts');
  assert.equal(stdout, '1\n');
  assert.match(stderr, /tsconfig\.json is ignored.*absent/);
});

const HELPERS = {
  'tsconfig.json': OLD_TARGET,
  'field.ts': FIELD,
  'between.js': "export { field } from './field.ts';",
  'node_modules/hidden/index.js': "Object.assign(exports, { ['fie' + 'ld']: 7 });",
};
for (const [name, file, text] of [
  ['JavaScript imports TypeScript', 'job.js', "import { field } from './between.js';"],
  ['JavaScript imports TypeScript as .js', 'job.js', "import { field } from './field.js';"],
  ['JavaScript imports a name from CommonJS', 'job.js', "import { field } from 'hidden';"],
  ['TypeScript imports a name from CommonJS', 'job.ts', "import { field } from 'hidden';"],
]) {
  test(name, deadline, async (t) => {
    assert.equal(await valueOf(project(t, { ...HELPERS, [file]: text + jobOf('field') }), file), 7);
  });
}

test('CommonJS requires TypeScript', deadline, async (t) => {
  const job = `exports.job = require('millrace').defineJob(__filename, (env) => env.fromElements(0).map(() => field));
    const { field } = require('./field.ts');`;
  assert.equal(await valueOf(project(t, { ...HELPERS, 'job.cjs': job }), 'job.cjs'), 7);
});

test('TypeScript may mix the two module systems, in any kind of package', deadline, async (t) => {
  const cwd = project(t, {
    'package.json': { type: 'commonjs' },
    'data.json': { size: 2 },
    'job.ts': `#!/usr/bin/env node
      import data from './data.json';
      const awaited: number = await Promise.resolve(1);
      ${jobOf("[awaited, data.size, require('node:path').join(__dirname, 'a'), { ...import.meta }.dirname, import.meta.resolve('./data.json')]")}`,
  });
  assert.deepEqual(await valueOf(cwd, 'job.ts'), [
    1,
    2,
    join(cwd, 'a'),
    cwd,
    pathToFileURL(join(cwd, 'data.json')).href,
  ]);
});

test('require and import give TypeScript one copy of the library', deadline, async (t) => {
  const job = jobOf("require('millrace').defineJob === defineJob");
  assert.equal(await valueOf(project(t, { 'job.cts': job }), 'job.cts'), true);
});

test('compiling adds no call to the making of an inner function', deadline, async (t) => {
  const job = `function outer() { const a = () => 1; function b() {} return [a, b]; }
    ${jobOf('[String(outer), outer().map(({ name }) => name)]')}`;
  const [text, names] = await valueOf(project(t, { 'job.ts': job }), 'job.ts');
  assert.doesNotMatch(text, /__name/);
  assert.deepEqual(names, ['a', 'b']);
});

test('a syntax error is shown with its place', deadline, async (t) => {
  const { stderr } = await run(project(t, { 'job.ts': '\nconst a: = 1;' }), 'job.ts');
  assert.match(stderr, /^millrace: job\.ts could not be loaded: .*job\.ts:2:9\n$/);
});
