import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { subset } from 'semver';
import { projectRoot } from '../support/paths.js';

const read = (name) => JSON.parse(readFileSync(join(projectRoot, name), 'utf8'));

test('every Node version that the package names suits its dependencies', () => {
  const { engines } = read('package.json');
  const { packages } = read('package-lock.json');
  assert.deepEqual(packages[''].engines, engines);
  for (const [path, { dev, engines: { node = '*' } = {} }] of Object.entries(packages)) {
    assert.ok(dev || subset(engines.node, node), `${path} needs Node ${node}`);
  }
});
