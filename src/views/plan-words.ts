import type {
  Topology,
  TopologyChain,
  TopologyEdge,
  TopologyEnd,
  TopologyOperator,
} from '../graph/topology.js';

/** An operator as a line of its chain's tree. */
export interface OperatorRow {
  readonly operator: TopologyOperator;
  /** The row of the operator that calls it. */
  readonly parent: number | undefined;
  /** How many forks lie between it and the chain's head. */
  readonly depth: number;
  /** It is one of several that its parent calls. */
  readonly startsBranch: boolean;
}

export function operatorRows({ operators }: TopologyChain): OperatorRow[] {
  const calls = new Map<number | undefined, number>();
  for (const { after } of operators) calls.set(after, (calls.get(after) ?? 0) + 1);
  const rowOf = new Map<number | undefined, number>();
  const rows: OperatorRow[] = [];
  for (const operator of operators) {
    const parent = rowOf.get(operator.after);
    const startsBranch = calls.get(operator.after)! > 1;
    const depth = parent === undefined ? 0 : rows[parent].depth + Number(startsBranch);
    rowOf.set(operator.id, rows.push({ operator, parent, depth, startsBranch }) - 1);
  }
  return rows;
}

export function operatorAt({ chains }: Topology, end: TopologyEnd): TopologyOperator {
  return chains[end.chain].operators[end.operator];
}

export const sideOutput = (tag: string): string => `side output ${tag}`;

export function operatorLabel({ name, tag }: TopologyOperator): string {
  return tag === undefined ? name : `${name} (${sideOutput(tag)})`;
}

export const chainTitle = (index: number): string => `Chain ${index + 1}`;

export function chainWidth({ onCaller, parallelism }: TopologyChain): string {
  return onCaller ? 'calling thread' : `parallelism ${parallelism}`;
}

/** Numbered from 1, as chains are. Chains that name the same thread share it. */
export function chainThreads({ firstThread, parallelism }: TopologyChain): string[] {
  if (firstThread === undefined) return [];
  const last = firstThread + parallelism;
  return [parallelism === 1 ? `thread ${last}` : `threads ${firstThread + 1}-${last}`];
}

/** What there is to say of an edge besides its strategy. */
export function edgeNotes({ tag, combined }: TopologyEdge): string[] {
  return [...(tag === undefined ? [] : [sideOutput(tag)]), ...(combined ? ['combined first'] : [])];
}

export function threadCount({ chains }: Topology): number {
  const ends = chains.map(
    ({ firstThread, parallelism }) => (firstThread ?? -parallelism) + parallelism,
  );
  return Math.max(...ends);
}

export function planSummary(topology: Topology): string {
  const { chains } = topology;
  const count = (total: number, noun: string): string =>
    `${total} ${noun}${total === 1 ? '' : 's'}`;
  const operators = count(chains.flatMap(({ operators }) => operators).length, 'operator');
  return `${operators} in ${count(chains.length, 'chain')} on ${count(threadCount(topology), 'thread')}`;
}
