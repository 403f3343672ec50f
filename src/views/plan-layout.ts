import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from '@dagrejs/dagre';
import type { TopologyEdge } from '../graph/topology.js';

export type Direction = 'right' | 'down';

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Box extends Size {
  readonly left: number;
  readonly top: number;
}

export interface Layout extends Size {
  readonly chains: Box[];
  /** `line` and `arrow` are SVG path data. */
  readonly edges: { label: Box; line: string; arrow: string }[];
}

/** A place, by how far it is along the flow of records and across it. */
type Spot = [along: number, across: number];

const MARGIN = 24;
const ARROW = 8;
const PORT_GAP = 18;

/** Writes a spot as SVG coordinates. */
export function pointWriter(direction: Direction): (along: number, across: number) => string {
  return (along, across) =>
    (direction === 'right' ? [along, across] : [across, along]).map((n) => +n.toFixed(1)).join(' ');
}

/** Places the chains, and between them each edge's label as a node of its own. */
export function layOut(
  chains: readonly Size[],
  labels: readonly Size[],
  edges: readonly TopologyEdge[],
  direction: Direction,
): Layout {
  const right = direction === 'right';
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({
    rankdir: right ? 'LR' : 'TB',
    nodesep: 28,
    edgesep: 24,
    ranksep: 36,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  const add = (id: string, { width, height }: Size): NodeLabel =>
    graph.setNode(id, { width, height }).node(id);
  const chainNodes = chains.map((size, index) => add(`chain${index}`, size));
  const labelNodes = labels.map((size, index) => add(`label${index}`, size));
  const legs = edges.map(({ from, to }, index): EdgeLabel[] => {
    // The heavier leg is kept short, so a label stays by the chain that sends.
    const [first, second] = [{ weight: 2 }, { weight: 1 }];
    graph.setEdge(`chain${from.chain}`, `label${index}`, first);
    graph.setEdge(`label${index}`, `chain${to.chain}`, second);
    return [first, second];
  });
  layout(graph);

  const spotOf = ({ x, y }: { x?: number; y?: number }): Spot => (right ? [x!, y!] : [y!, x!]);
  const extentOf = ({ width, height }: Size): Spot => (right ? [width, height] : [height, width]);
  // Lines run straight through a rank and bend only between ranks, where there is nothing to hit.
  const rankDepths = new Map<number, number>();
  for (const node of [...chainNodes, ...labelNodes]) {
    const rank = Math.round(spotOf(node)[0]);
    rankDepths.set(rank, Math.max(rankDepths.get(rank) ?? 0, extentOf(node)[0]));
  }
  const bends = ({ points }: EdgeLabel): Spot[] =>
    points!
      .slice(1, -1)
      .map(spotOf)
      .filter(([along]: Spot) => rankDepths.has(Math.round(along)));
  const routes = edges.map(({ from, to }, index) => [
    spotOf(chainNodes[from.chain]),
    ...bends(legs[index][0]),
    spotOf(labelNodes[index]),
    ...bends(legs[index][1]),
    spotOf(chainNodes[to.chain]),
  ]);
  chainNodes.forEach((node, chain) => {
    const room = extentOf(node)[1];
    spreadPorts(
      routes.filter((_, i) => edges[i].from.chain === chain).map((route) => route.slice(0, 2)),
      room,
    );
    spreadPorts(
      routes
        .filter((_, i) => edges[i].to.chain === chain)
        .map((route) => route.slice(-2).reverse()),
      room,
    );
  });

  const point = pointWriter(direction);
  const side = ([along]: Spot, sign: number): number =>
    along + (sign * rankDepths.get(Math.round(along))!) / 2;
  const drawn = routes.map((route, index) => {
    const { from, to } = edges[index];
    const [start, end] = [route[0], route.at(-1)!];
    const tip = end[0] - extentOf(chains[to.chain])[0] / 2;
    const curves = route.slice(1).map((next, step) => {
      const last = route[step];
      const [leave, enter] = [side(last, 1), side(next, -1) - (next === end ? ARROW : 0)];
      const middle = (leave + enter) / 2;
      return `L${point(leave, last[1])}C${point(middle, last[1])} ${point(middle, next[1])} ${point(enter, next[1])}`;
    });
    return {
      label: boxOf(labelNodes[index]),
      line: `M${point(start[0] + extentOf(chains[from.chain])[0] / 2, start[1])}${curves.join('')}L${point(tip - ARROW, end[1])}`,
      arrow: `M${point(tip, end[1])}L${point(tip - ARROW, end[1] - 4.5)}L${point(tip - ARROW, end[1] + 4.5)}Z`,
    };
  });
  const { width, height } = graph.graph();
  return {
    width: Math.ceil(width!),
    height: Math.ceil(height!),
    chains: chainNodes.map(boxOf),
    edges: drawn,
  };
}

/** Moves apart the lines that meet one side of a chain, in the order of where they lead. */
function spreadPorts(lines: Spot[][], room: number): void {
  const gap = Math.min(PORT_GAP, (room - PORT_GAP) / lines.length);
  lines.sort(([, a], [, b]) => a[1] - b[1]);
  lines.forEach(([port], index) => (port[1] += (index - (lines.length - 1) / 2) * gap));
}

function boxOf({ x, y, width, height }: NodeLabel): Box {
  return { left: Math.round(x! - width / 2), top: Math.round(y! - height / 2), width, height };
}
