import { availableParallelism } from 'node:os';
import { PlanError } from '../core/errors.js';
import type { OperatorDefinition } from '../operators/operator.js';
import type { Chain, Plan, PlanNode } from './plan.js';

// Decides which subtasks share a thread, as Flink decides which share a slot.

/** Each thread costs about 10 MB and 30 ms to start. */
const MOST_THREADS = 512;
/** With default options a job has two groups at most, of one and a half threads a core each. */
const THREADS_PER_CORE = 4;

export interface Slots {
  /** By chain: the worker thread of its subtask 0, with the others in those that follow. None if it runs on the caller. */
  readonly firstThreads: readonly (number | undefined)[];
  readonly threadCount: number;
}

type Unplaced = Omit<Plan, keyof Slots>;

const traitsOf = ({ node }: PlanNode): Partial<OperatorDefinition> =>
  node.role === 'source' ? {} : node.definition;

/** Whether one call in the chain may emit as many records as a user's function likes. */
export const emitsFreely = (nodes: readonly PlanNode[]): boolean =>
  nodes.some((node) => traitsOf(node).bursts === 'freely');

/** The chains that records of this one can reach. */
export function chainsAfter({ chains }: Unplaced, chain: Chain): Chain[] {
  const reached = new Set(chain.nodes);
  for (const node of reached) for (const { to } of node.outputs) reached.add(to);
  return chains.filter((other) => other !== chain && reached.has(other.nodes[0]));
}

/**
 * Subtask i of every parallel chain of a group runs in the group's thread i. Its chains of one subtask
 * share up to half as many threads again, so that they never wait behind a long call of parallel work.
 */
export function assignSlots(plan: Unplaced): Slots {
  const firstThreads: (number | undefined)[] = plan.chains.map(() => undefined);
  let threadCount = 0;
  for (const group of groupsOf(plan)) {
    const widest = Math.max(...group.map(({ parallelism }) => parallelism));
    const sharedCount = widest > 1 ? widest : 0;
    const loneCount = Math.ceil((sharedCount || plan.parallelism) / 2);
    let lone = 0;
    for (const chain of group) {
      const offset = chain.parallelism > 1 ? 0 : sharedCount + (lone++ % loneCount);
      firstThreads[plan.chains.indexOf(chain)] = threadCount + offset;
    }
    threadCount += sharedCount + Math.min(lone, loneCount);
  }
  return { firstThreads, threadCount };
}

export function checkThreadCount({ threadCount }: Slots): void {
  const limit = Math.max(MOST_THREADS, THREADS_PER_CORE * availableParallelism());
  if (threadCount <= limit) return;
  throw new PlanError(
    `The job needs ${threadCount} threads, and the limit is ${limit}. Lower its parallelism, or give ` +
      'fewer operators threads of their own: more threads than cores do not make it faster.',
  );
}

function groupsOf(plan: Unplaced): Chain[][] {
  const { chains, graph } = plan;
  // A call that emits without end would keep the event loop from a chain that waits for promises.
  const afterFreeEmits = new Set(
    chains.filter(({ nodes }) => emitsFreely(nodes)).flatMap((chain) => chainsAfter(plan, chain)),
  );
  const groups = new Map<Chain | string, Chain[]>();
  for (const chain of chains.filter(({ onCaller }) => !onCaller)) {
    const [{ node, slotGroup }] = chain.nodes;
    const waits = afterFreeEmits.has(chain) && chain.nodes.some((each) => traitsOf(each).waits);
    const isApart = !graph.chaining || node.chaining !== 'either-side';
    const name = isApart ? chain : JSON.stringify([slotGroup, waits]);
    groups.set(name, [...(groups.get(name) ?? []), chain]);
  }
  return [...groups.values()];
}
