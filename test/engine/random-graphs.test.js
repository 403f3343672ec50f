import { test } from 'node:test';
import { keyOf, numberOf, randomGraph, recordOf, steps } from '../fixtures/random-graph.js';
import { assertSameRecords, byLabel, deadline, range, tinyRings } from '../support/jobs.js';
import { seededRandom } from '../support/random.js';

const STRATEGIES = ['default', 'shuffle', 'rebalance', 'rescale', 'broadcast', 'global', 'custom'];

function makeGraph({ integer, pick }) {
  const nodes = [{ inputs: [], count: integer(500, 1500), parallelism: integer(1, 3) }];
  // Nodes 1 and 2 both read the source and meet in node 3, so every graph has a diamond.
  for (const feeders of [[0], [0], [1, 2], [integer(0, 3), integer(2, 3)]]) {
    const operator = pick(['map', 'filter', 'flatMap', 'flatMap', 'rollingCount', 'windowSum']);
    const parallelism = pick([nodes[feeders[0]].parallelism, integer(1, 3)]);
    const inputs = feeders.map((from) => {
      if (operator === 'windowSum') return { from, strategy: 'default' };
      const mayForward = nodes[from].parallelism === parallelism && integer(0, 1) === 1;
      return { from, strategy: mayForward ? 'forward' : pick(STRATEGIES) };
    });
    nodes.push({ operator, parallelism, inputs });
  }
  return { nodes, leaves: [3, 4] };
}

function modelOperator(operator, records) {
  if (operator in steps) return records[operator](steps[operator]);
  const groups = Object.entries(
    byLabel(records.map((record) => [keyOf(record), numberOf(record)])),
  );
  return groups.flatMap(([key, numbers]) => {
    const totals =
      operator === 'windowSum' ? [numbers.reduce((a, b) => a + b)] : range(numbers.length, 1);
    return totals.map((total) => recordOf(Number(key) + total));
  });
}

function model({ nodes, leaves }) {
  const outputs = [];
  for (const { operator, parallelism, inputs, count } of nodes) {
    const arriving = inputs.flatMap(({ from, strategy }) =>
      range(strategy === 'broadcast' ? parallelism : 1).flatMap(() => outputs[from]),
    );
    outputs.push(operator ? modelOperator(operator, arriving) : range(count).map(recordOf));
  }
  return leaves.flatMap((leaf) => outputs[leaf].map((record) => [`${leaf}`, record]));
}

// Set GRAPH_SEEDS for a longer search.
for (const seed of range(Number(process.env.GRAPH_SEEDS ?? (process.env.SOAK ? 60 : 6)), 1)) {
  test(`random graph ${seed} equals a sequential model, however it is run`, deadline, async () => {
    const graph = makeGraph(seededRandom(seed));
    const expected = model(graph);
    for (const [chained, singleThread] of [
      [true, true],
      [false, true],
      // Starting threads takes most of the time.
      ...(process.env.SOAK || seed <= 2 ? [[seed % 2 === 0, false]] : []),
    ]) {
      const options = { parallelism: 1, seed, singleThread, ...tinyRings };
      const records = await randomGraph.collect({ ...graph, chained }, options);
      assertSameRecords(records, expected, `${JSON.stringify({ chained, singleThread, graph })}`);
    }
  });
}
