import type { Topology, TopologyChain, TopologyEdge } from '../graph/topology.js';
import { type Direction, pointWriter, type Size } from './plan-layout.js';
import {
  chainTitle,
  chainWidth,
  edgeNotes,
  operatorAt,
  operatorLabel,
  operatorRows,
} from './plan-words.js';
import { plainText } from './terminal-text.js';
import { xml } from './xml.js';

/** SVG elements, drawn from their top left corner. */
export interface Shape extends Size {
  readonly markup: string;
}

const HEADER = 28;
const ROW = 24;
const INDENT = 16;
const NOTE_ROW = 15;
const WIDEST_NAME = 260;
const WIDEST_NOTE = 150;
const WIRE_LENGTH = { right: 56, down: 28 };
const SUBTASK_GAP = { right: 11, down: 16 };

/** In ems, on the wide side: the font is the viewer's. */
function widthOf(sign: string): number {
  if (sign > '\u1100' || /[MWmw@%]/.test(sign)) return 1.02;
  if (/[ fijlrt.,:;'()]/.test(sign)) return 0.38;
  return /[a-z\d]/.test(sign) ? 0.64 : 0.76;
}

/** Cuts text to fit. The whole of it stays in a tooltip. */
function fit(text: string, fontSize: number, most: number): { markup: string; width: number } {
  let [shown, width] = ['', 0];
  for (const sign of plainText(text)) {
    width += widthOf(sign) * fontSize;
    if (width > most)
      return { markup: `${xml(shown)}…<title>${xml(text)}</title>`, width: most + fontSize };
    shown += sign;
  }
  return { markup: xml(shown), width: Math.ceil(width) };
}

const ROLE_MARKS = {
  source: (x: number, y: number) =>
    `<path class="plan-source" d="M${x - 4.5} ${y - 5.5}l10 5.5l-10 5.5z"/>`,
  operator: (x: number, y: number) =>
    `<circle class="plan-operator" cx="${x}" cy="${y}" r="3.75"/>`,
  sink: (x: number, y: number) =>
    `<rect class="plan-sink" x="${x - 4.5}" y="${y - 4.5}" width="9" height="9" rx="2"/>`,
};

/** A card that lists a chain's operators, on a stack of cards if it has several subtasks. */
export function chainShape(chain: TopologyChain, index: number, live: boolean): Shape {
  const rows = operatorRows(chain).map((row, line) => ({
    ...row,
    x: 18 + row.depth * INDENT,
    y: HEADER + 6 + (line + 0.5) * ROW,
    text: fit(operatorLabel(row.operator), 13, WIDEST_NAME),
  }));
  const width = rows.reduce(
    (most, { x, text }) => Math.max(most, x + text.width + 26),
    live ? 208 : 176,
  );
  const bottom = HEADER + 12 + rows.length * ROW;
  const height = bottom + (live ? HEADER : 0);
  const card = (name: string, shift = 0): string =>
    `<rect class="${name}" x="${shift}" y="${shift}" width="${width}" height="${height}" rx="8"/>`;
  const rails = rows.map(({ parent, x, y, startsBranch }) => {
    if (parent === undefined) return '';
    return `M${rows[parent].x} ${rows[parent].y}${startsBranch ? `V${y - 6}q0 6 6 6H${x}` : `V${y}`}`;
  });
  const parts = [
    ...[6, 3].slice(Math.max(0, 3 - chain.parallelism)).map((shift) => card('plan-stack', shift)),
    card('plan-card'),
    `<path class="plan-header" d="M0 ${HEADER}V8q0 -8 8 -8H${width - 8}q8 0 8 8V${HEADER}z"/>`,
    `<text class="plan-title" x="12" y="18">${chainTitle(index)}</text>`,
    `<text class="plan-note" x="${width - 12}" y="18" text-anchor="end">${xml(chainWidth(chain))}</text>`,
    `<path class="plan-rail" d="${rails.join('')}"/>`,
    ...rows.map(
      ({ operator, x, y, text }) =>
        `${ROLE_MARKS[operator.role](x, y)}<text x="${x + 14}" y="${y + 4.5}">${text.markup}</text>`,
    ),
    live
      ? `<path class="plan-rail" d="M0 ${bottom}H${width}" opacity=".4"/><text class="plan-live" data-live="" x="12" y="${bottom + 18}"></text>`
      : '',
    card('plan-outline'),
  ];
  return { width, height, markup: parts.join('') };
}

/** An edge's strategy and, for a small job, a dot for each subtask and a line for each channel. */
export function labelShape(
  topology: Topology,
  edge: TopologyEdge,
  direction: Direction,
  live: boolean,
): Shape {
  const [from, to] = [edge.from, edge.to].map(({ chain }) => topology.chains[chain]);
  const leavesMidway = edge.from.operator < from.operators.length - 1;
  const notes = [
    ...(edge.wiring ? [] : [`${from.parallelism} → ${to.parallelism}`]),
    ...(leavesMidway ? [`from ${operatorAt(topology, edge.from).name}`] : []),
    ...edgeNotes(edge),
  ].map((note) => fit(note, 11, WIDEST_NOTE));
  const strategy = fit(edge.strategy, 11.5, WIDEST_NOTE);
  const wires = edge.wiring && wiringShape(edge.wiring, to.parallelism, direction);
  const width =
    20 +
    Math.max(live ? 84 : 52, strategy.width, wires?.width ?? 0, ...notes.map((note) => note.width));
  const line = (name: string, y: number, markup: string, more = ''): string =>
    `<text class="${name}"${more} x="${width / 2}" y="${y}" text-anchor="middle">${markup}</text>`;

  const parts = [line('plan-strategy', 17, strategy.markup)];
  let y = 17;
  if (wires) {
    parts.push(
      `<g transform="translate(${(width - wires.width) / 2} ${y + 12})">${wires.markup}</g>`,
    );
    y += wires.height + 16;
  }
  for (const note of notes) parts.push(line('plan-note', (y += NOTE_ROW), note.markup));
  if (live) parts.push(line('plan-live', (y += NOTE_ROW), '', ' data-live=""'));
  const height = y + 9;
  const frame = `<rect class="plan-label" width="${width}" height="${height}" rx="8"/>`;
  return { width, height, markup: frame + parts.join('') };
}

function wiringShape(wiring: number[][], receivers: number, direction: Direction): Shape {
  const point = pointWriter(direction);
  const [length, gap] = [WIRE_LENGTH[direction], SUBTASK_GAP[direction]];
  const span = (Math.max(wiring.length, receivers) - 1) * gap;
  const dots = (along: number, count: number): string[] =>
    Array.from({ length: count }, (_, index) =>
      point(along, span / 2 + (index - (count - 1) / 2) * gap),
    );
  const [starts, ends] = [dots(0, wiring.length), dots(length, receivers)];
  const wires = wiring.flatMap((targets, index) =>
    targets.map((to) => `M${starts[index]}L${ends[to]}`),
  );
  const subtasks = [...starts, ...ends].map((dot) => `M${dot}h0`);
  return {
    ...(direction === 'right' ? { width: length, height: span } : { width: span, height: length }),
    markup: `<path class="plan-wires" d="${wires.join('')}"/><path class="plan-subtasks" d="${subtasks.join('')}"/>`,
  };
}
