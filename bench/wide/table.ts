// From samples to the table, worst first.
import { rounded } from '../peers/results.js';
import type { Sample } from './feature.js';
import type { Footprint } from './many-threads.js';

export interface Row {
  name: string;
  tiny: Sample;
  usual?: Sample;
  tenfold?: Sample;
  /** How many times better than Flink Millrace is in the feature's twin. */
  flink?: number;
}

const gap = ({ tenfold }: Row): number =>
  tenfold ? tenfold.millrace.cpuMs / tenfold.loop.cpuMs : 0;
export const worstFirst = (rows: Row[]): Row[] => rows.toSorted((a, b) => gap(b) - gap(a));

const whole = (value: number): string => value.toFixed(0);
const times = (value: number): string => `${value.toFixed(1)}x`;
const megabytes = (bytes: number): string => whole(bytes / 1e6);

const sized = (cell: (row: Required<Row>) => string) => (row: Row) =>
  row.tenfold ? cell(row as Required<Row>) : '';

const columns: Record<string, (row: Row) => string> = {
  feature: ({ name }) => name,
  records: sized(({ tenfold }) => rounded(tenfold.records)),
  'tiny ms': ({ tiny }) => whole(tiny.millrace.wallMs),
  'usual ms': sized(({ usual }) => whole(usual.millrace.wallMs)),
  '10x ms': sized(({ tenfold }) => whole(tenfold.millrace.wallMs)),
  'loop ms': sized(({ tenfold }) => whole(tenfold.loop.wallMs)),
  'CPU ms': sized(({ tenfold }) => whole(tenfold.millrace.cpuMs)),
  'CPU/loop': sized((row) => times(gap(row))),
  'CPU grows': sized(({ usual, tenfold }) => times(tenfold.millrace.cpuMs / usual.millrace.cpuMs)),
  'peak MB': sized(
    ({ usual, tenfold }) =>
      `${megabytes(usual.millrace.peakBytes)} > ${megabytes(tenfold.millrace.peakBytes)}`,
  ),
  'vs Flink': ({ flink }) => (flink === undefined ? '' : times(flink)),
};

export function table(rows: Row[]): string {
  const cells = Object.entries(columns).map(([title, cell], index) => {
    const column = [title, ...rows.map(cell)];
    const width = Math.max(...column.map((text) => text.length));
    return column.map((text) => (index === 0 ? text.padEnd(width) : text.padStart(width)));
  });
  const lines = cells[0].map((_, line) => cells.map((column) => column[line]).join('  '));
  return lines.map((line) => line.trimEnd()).join('\n');
}

export const describeFootprint = (used: Footprint): string =>
  `Five stages at parallelism ${used.parallelism}: ${used.threads} threads, ` +
  `${used.channels} channels, ${megabytes(used.sharedBytes)} MB of rings and counters, ` +
  `${megabytes(used.peakBytes)} MB resident, first record after ${whole(used.startMs)} ms, ` +
  `done after ${whole(used.wallMs)} ms (${whole(used.cpuMs)} ms of CPU), ` +
  `metrics() in ${whole(used.metricsMs)} ms.`;
