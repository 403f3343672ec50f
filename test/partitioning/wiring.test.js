import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rescale } from '#internal/partitioning/rescale.js';
import { ascending, range } from '../support/jobs.js';
import { recording } from '../support/paths.js';

test('rescale is wired as Flink wires it, for every pair of sizes', () => {
  for (const { up, down, targets } of recording('pointwise').rescale) {
    assert.deepEqual(
      range(up).map((index) => rescale.wiring(index, up, down)),
      targets.map((subtasks) => subtasks.toSorted(ascending)),
      `${up} to ${down}`,
    );
  }
});
