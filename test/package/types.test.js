import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runNode } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { projectRoot } from '../support/paths.js';

test('the shipped types are whole, and need no @types/node', deadline, async () => {
  const { exports } = JSON.parse(readFileSync(join(projectRoot, 'package.json'), 'utf8'));
  const entries = Object.values(exports).flatMap(({ types }) => types ?? []);
  const flags =
    '--ignoreConfig --noEmit --strict --exactOptionalPropertyTypes --module nodenext --target es2022'.split(
      ' ',
    );
  const args = ['node_modules/typescript/bin/tsc', ...flags, ...entries];
  const { code, stdout } = await runNode(args, { cwd: projectRoot });
  assert.equal(stdout, '');
  assert.equal(code, 0);
});
