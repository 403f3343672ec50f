import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scratchFolder } from '../support/paths.js';
import { killRepeatedly } from './kills.js';

const posix = { timeout: 300_000, skip: process.platform === 'win32' };

test('a job that is killed and resumed writes what an undisturbed one does', posix, async (t) => {
  const hits = await killRepeatedly({ folder: scratchFolder(t), kills: 5, seed: 1 });
  assert.ok(hits['during a checkpoint'] > 0 && hits['during the final commit'] > 0);
});
