import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults, strategies } from '../fixtures/faults.js';
import { linesOf, runNode } from '../support/child.js';
import { fixture, scratchFolder } from '../support/paths.js';
import { seededRandom } from '../support/random.js';
import { needsProc } from '../support/resources.js';

/** Every combination, or a sample that has every strategy and every fault. */
function chooseCases() {
  const [ways, names] = [Object.keys(strategies), Object.keys(faults)];
  if (process.env.SOAK) {
    return ways.flatMap((strategy) =>
      names.flatMap((fault) => [true, false].map((full) => ({ strategy, fault, full }))),
    );
  }
  const shift = seededRandom(Number(process.env.SEED ?? 1)).integer(0, 999);
  return Array.from({ length: Math.max(ways.length, names.length) }, (_, i) => ({
    strategy: ways[i % ways.length],
    fault: names[(i + shift) % names.length],
    full: (i + shift) % 3 > 0,
  }));
}

test('every fault ends its job promptly, and leaves nothing', needsProc, async (t) => {
  const cases = chooseCases();
  const args = [fixture('programs/fault-cases.js'), scratchFolder(t), JSON.stringify(cases)];
  const { code, stderr } = await runNode(args, { timeoutMs: cases.length * 6000 });
  assert.equal(code, 0, stderr);
  const outcomes = linesOf(stderr).map((line) => JSON.parse(line));
  for (const [i, { strategy, fault, full }] of cases.entries()) {
    await t.test(`${fault}, after ${strategy} with ${full ? 'full' : 'empty'} rings`, () => {
      const { error, durationMs, left } = outcomes[i];
      assert.match(error, faults[fault].expected ?? /^JobError: victim.*first cause$/);
      assert.ok(durationMs < 2000, `It took ${durationMs} ms.`);
      assert.deepEqual(left, { threads: 0, descriptors: 0, files: ['old.txt'] });
    });
  }
});
