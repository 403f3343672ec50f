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
}

test('installed from a tarball, it counts words', { timeout }, async (t) => {
  const folder = scratchFolder(t);
  await run(projectRoot, 'npm', 'pack', '--pack-destination', folder);
  await assertCountsWords(t, join(folder, readdirSync(folder)[0]));
});

test('installed from a git URL, it counts words', { timeout }, async (t) => {
  await assertCountsWords(t, `git+${pathToFileURL(projectRoot)}`);
});
