import assert from 'node:assert/strict';
import { isAscii } from 'node:buffer';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { bundleAt } from '../support/bundles.js';
import { linesOf, nodeOutput } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { cliPath, fixture, projectRoot, scratchFolder } from '../support/paths.js';

/** The modules that a program loads, with each bundle replaced by the modules in it. */
async function modulesLoaded(t, ...args) {
  const log = join(scratchFolder(t), 'imports');
  const hook = pathToFileURL(fixture('cli/log-imports.js')).href;
  const env = { ...process.env, IMPORT_LOG: log };
  await nodeOutput(['--import', hook, ...args], { cwd: projectRoot, env });
  const dist = pathToFileURL(join(projectRoot, 'dist')).href;
  const modules = linesOf(readFileSync(log, 'utf8')).flatMap((url) =>
    url.startsWith(dist) ? bundleAt(`dist${url.slice(dist.length)}`).modules : url,
  );
  assert.ok(modules.includes('build/api/job.js'));
  return modules;
}

const views = (modules) =>
  modules.filter((name) => /^build\/views\/|@dagrejs|^node:http$/.test(name));

test('importing the library loads no view', deadline, async (t) => {
  assert.deepEqual(views(await modulesLoaded(t, '-e', 'import("millrace")')), []);
});

test('run in a pipe loads no plan picture, layout or server', deadline, async (t) => {
  const modules = await modulesLoaded(t, cliPath, 'run', fixture('cli/echo.js'), '-p', '1');
  assert.deepEqual(
    views(modules).filter((name) => /plan-|dashboard|dagre|http/.test(name)),
    [],
  );
});

test('plan loads the layout library only for a picture', deadline, async (t) => {
  const usesLayout = async (format) => {
    const modules = await modulesLoaded(t, cliPath, 'plan', fixture('cli/echo.js'), '-f', format);
    return views(modules).some((name) => name.includes('dagre'));
  };
  assert.deepEqual([await usesLayout('text'), await usesLayout('svg')], [false, true]);
});

test('what workers load is ASCII, which V8 keeps at one byte a character', () => {
  const shared = readdirSync(join(projectRoot, 'dist'))
    .map((name) => `dist/${name}`)
    .filter((path) =>
      bundleAt(path).modules.some((name) => /^build\/(connectors|task)\//.test(name)),
    );
  assert.ok(shared.length > 0);
  assert.deepEqual(
    shared.filter((path) => !isAscii(readFileSync(join(projectRoot, path)))),
    [],
  );
});
