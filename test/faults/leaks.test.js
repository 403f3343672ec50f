import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { nodeOutput } from '../support/child.js';
import { fixture, scratchFolder } from '../support/paths.js';
import { needsProc } from '../support/resources.js';

const count = process.env.SOAK ? 500 : 15;
const MB = 2 ** 20;

test(`${count} jobs in a row leave memory and descriptors flat`, needsProc, async (t) => {
  const args = [fixture('programs/many-jobs.js'), join(scratchFolder(t), 'out.txt'), count];
  const output = await nodeOutput(['--expose-gc', ...args], { timeoutMs: count * 6000 });
  t.diagnostic(output);
  const [early, late] = JSON.parse(output);
  const allowed = {
    threads: 0,
    descriptors: 0,
    heapUsed: 2 * MB,
    arrayBuffers: 2 * MB,
    rss: 80 * MB,
  };
  for (const [name, growth] of Object.entries(allowed)) {
    assert.ok(late[name] - early[name] <= growth, `${name}: ${early[name]} to ${late[name]}`);
  }
});
