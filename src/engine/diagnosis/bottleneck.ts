import { availableParallelism } from 'node:os';
import { percent, sum } from '../../core/numbers.js';
import { type Chain, chainOf, type Plan } from '../../graph/plan.js';
import type { SubtaskMetrics } from '../metrics.js';
import type { Profile } from '../ticker.js';
import type { Finding } from './finding.js';

// Every job has a slowest part. It is named only if it is costly in itself and keeps others waiting,
// or if it is very costly.
const SHORTEST_RUN_MS = 200;
const BUSY_SHARE = 0.7;
const WAITING_SHARE = 0.4;
const COSTLY_MS = 0.003;
const VERY_COSTLY_MS = 0.1;

const lifeOf = ({ busyMs, idleMs, blockedMs, queuedMs }: SubtaskMetrics): number =>
  busyMs + idleMs + blockedMs + queuedMs;

/** Names the operator that the rest of the job waits for, if one stands out. */
export function findBottleneck(
  plan: Plan,
  subtasks: readonly SubtaskMetrics[],
  profile: Profile,
): Finding | undefined {
  const membersOf = ({ firstSubtask, parallelism }: Chain): SubtaskMetrics[] =>
    subtasks.slice(firstSubtask, firstSubtask + parallelism);
  const shareOf = (chain: Chain, time: 'idleMs' | 'blockedMs'): number =>
    sum(membersOf(chain).map((member) => member[time])) / sum(membersOf(chain).map(lifeOf));

  const runMs = Math.max(...subtasks.map(lifeOf));
  const busiest = subtasks.reduce((a, b) => (b.busyMs > a.busyMs ? b : a));
  if (runMs < SHORTEST_RUN_MS || busiest.busyMs < runMs * BUSY_SHARE) return undefined;

  const chain = plan.chains[busiest.chain];
  const samples = chain.nodes.map((node) => profile.get(node.node.id) ?? 0);
  const node = chain.nodes[samples.indexOf(Math.max(...samples))];
  const share = Math.max(...samples) / sum(samples);
  const costMs = (busiest.busyMs * share) / Math.max(1, busiest.recordsIn);
  const senders = chain.nodes[0].inputs.map(({ from }) => chainOf(plan, from));
  const spareCores = availableParallelism() - chain.parallelism;
  const waits = node.node.role !== 'source' && node.node.definition.waits === true;
  const holdsOthersUp =
    spareCores > 0 ||
    waits ||
    senders.some((sender) => shareOf(sender, 'blockedMs') > WAITING_SHARE);
  // False too if there are no samples, as on the calling thread.
  const standsOut = share > 0.5 && costMs >= (holdsOthersUp ? COSTLY_MS : VERY_COSTLY_MS);
  if (!standsOut) return undefined;

  const cost = costMs < 1 ? `${Math.round(costMs * 1000)} µs` : `${costMs.toFixed(1)} ms`;
  let advice =
    'It has every core already, so make its function cheaper, or filter records out before it.';
  if (waits)
    advice = 'It waits for promises. Run more at once, with mapAsync and a higher concurrency.';
  else if (spareCores > 0 && node.node.definition.subtasks !== 'one') {
    advice = `Raise its parallelism from ${chain.parallelism} to ${availableParallelism()}, the number of cores.`;
  } else if (shareOf(chain, 'idleMs') > 0.2) {
    const fix = chain.nodes[0].inputs[0]?.strategy.routesByRecord
      ? 'Do this work before the records are routed by key, or spread the keys better.'
      : 'Put balance() before it.';
    advice = `Its other subtasks wait for work. ${fix}`;
  }
  return {
    kind: 'bottleneck',
    operator: node.name,
    message:
      `${node.name} is the bottleneck: subtask ${busiest.index} was busy for ${percent(busiest.busyMs / runMs)} of the run, ` +
      `${percent(share)} of that here, at about ${cost} for each record that its chain read.`,
    advice,
  };
}
