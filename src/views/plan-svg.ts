import type { Topology } from '../graph/topology.js';
import { type Box, type Direction, layOut } from './plan-layout.js';
import { chainShape, labelShape, type Shape } from './plan-shapes.js';
import { xml } from './xml.js';
import { PLAN_STYLE } from './plan-style.js';
import { planSummary } from './plan-words.js';

export interface PlanSvgOptions {
  /** Which way records flow. By default to the right, or down if the picture would be too wide. */
  readonly direction?: Direction;
  /** Gives each chain and each edge an empty `<text data-live>`, for a page to write figures into. */
  readonly live?: boolean;
}

/** What a laptop shows without scrolling sideways. */
const WIDEST_PICTURE = 1400;

/**
 * The plan as a picture that needs no other file, in the viewer's light or dark scheme. Chain `i` of
 * the topology is `<g data-chain="i">`, and edge `i` is `<g data-edge="i">`.
 */
export function planSvg(topology: Topology, options: PlanSvgOptions = {}): string {
  const { direction = 'right', live = false } = options;
  const cards = topology.chains.map((chain, index) => chainShape(chain, index, live));
  const labels = topology.edges.map((edge) => labelShape(topology, edge, direction, live));
  const { width, height, chains, edges } = layOut(cards, labels, topology.edges, direction);
  if (!options.direction && width > WIDEST_PICTURE)
    return planSvg(topology, { live, direction: 'down' });

  const placed = ({ markup }: Shape, { left, top }: Box): string =>
    `<g transform="translate(${left} ${top})">${markup}</g>`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" class="millrace-plan" width="${width}" height="${height}" ` +
      `viewBox="0 0 ${width} ${height}" role="group" aria-label="${planSummary(topology)}">`,
    `<style>${PLAN_STYLE}</style>`,
    `<rect class="plan-background" width="${width}" height="${height}" rx="10"/>`,
    ...edges.map(({ line, arrow, label }, index) => {
      const { strategy, tag } = topology.edges[index];
      return (
        `<g data-edge="${index}" data-strategy="${xml(strategy)}">` +
        `<path class="plan-line${tag === undefined ? '' : ' plan-side'}" d="${line}"/>` +
        `<path class="plan-solid" d="${arrow}"/>${placed(labels[index], label)}</g>`
      );
    }),
    ...chains.map((box, index) => `<g data-chain="${index}">${placed(cards[index], box)}</g>`),
    '</svg>\n',
  ].join('\n');
}
