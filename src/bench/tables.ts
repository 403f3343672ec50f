// A report as rows of text, which the terminal and the page both show.
import { percent } from '../core/numbers.js';
import { unique } from './sampling.js';
import type { StrategyReport } from './strategies.js';
import type { JobReport } from './user-job.js';

export type BenchReport = StrategyReport | JobReport;

export interface Table {
  title: string;
  /** The first names the row, and the second is the figure that a chart draws. */
  columns: string[];
  rows: { cells: string[]; bar?: number }[];
}

export interface Section {
  title: string;
  tables: Table[];
  notes: string[];
}

const UNSTEADY = 0.5;

const times = (ratio: number): string => `${ratio.toFixed(2)}x`;

function rate(perSecond: number): string {
  if (perSecond >= 1e6) return `${(perSecond / 1e6).toFixed(1)} M`;
  return perSecond >= 1e3 ? `${(perSecond / 1e3).toFixed(1)} k` : perSecond.toFixed(1);
}

const spreadOf = (spread: number, runs: number): string => (runs > 1 ? percent(spread) : '-');

export function sectionsOf(report: BenchReport): Section[] {
  if (report.kind === 'job') return [jobSection(report)];
  return [exchangeSection(report), partitionerSection(report)].filter(
    ({ tables }) => tables.length > 0,
  );
}

function exchangeSection({ exchanges, settings }: StrategyReport): Section {
  const { runs, runMs, warmUpMs, skew } = settings;
  const hot = skew > 0 ? `, ${percent(skew)} on one key` : '';
  const titles = exchanges.map(({ shape, up, down }) => `${shape}, ${up} x ${down} subtasks${hot}`);
  const tables = unique(titles).map((title) => ({
    title,
    columns: ['strategy', 'records/s', 'spread', 'imbalance', 'bytes/record'],
    rows: exchanges
      .filter((_, at) => titles[at] === title)
      .map(({ strategy, recordsPerSecond, spread, imbalance, bytesPerRecord }) => ({
        cells: [
          strategy,
          rate(recordsPerSecond),
          spreadOf(spread, runs),
          times(imbalance),
          bytesPerRecord.toFixed(1),
        ],
        bar: recordsPerSecond,
      })),
  }));
  const notes = [
    `Records sent: the median of ${runs} x ${runMs} ms, after ${warmUpMs} ms of warm-up. Spread: their range.`,
    "Imbalance: the busiest receiver's records over the mean. Bytes: heap allocated at both ends.",
  ];
  if (exchanges.some(({ spread }) => spread > UNSTEADY)) {
    notes.push(
      'Some rates did not settle. Close other programs, or give the runs and the warm-up more time.',
    );
  }
  return { title: 'Between threads', tables, notes };
}

function partitionerSection({ partitioners, settings }: StrategyReport): Section {
  const rows = unique(partitioners.map(({ strategy }) => strategy)).map((name) => ({
    cells: [
      name,
      ...partitioners
        .filter(({ strategy }) => strategy === name)
        .map((cost) => `${cost.nsPerRecord.toFixed(1)} ns ${cost.bytesPerRecord.toFixed(2)} B`),
    ],
  }));
  const table = {
    title: `time and heap bytes per record, ${settings.partitionerChannels} channels`,
    columns: ['strategy', ...unique(partitioners.map(({ shape }) => shape))],
    rows,
  };
  return { title: 'The partitioner alone', tables: rows.length > 0 ? [table] : [], notes: [] };
}

function jobSection({ job, results, settings: { runs } }: JobReport): Section {
  const rows = results.map((result) => ({
    cells: [
      String(result.parallelism),
      times(result.speedUp),
      `${(result.durationMs / 1000).toFixed(2)} s`,
      rate(result.recordsPerSecond),
      spreadOf(result.spread, runs),
      times(result.imbalance),
      result.sameResult ? 'same' : 'DIFFERS',
    ],
    bar: result.speedUp,
  }));
  const columns = ['parallelism', 'speed-up', 'time', 'records/s', 'spread', 'imbalance', 'result'];
  const notes = [`The median of ${runs}, with the start of the threads. Spread: the runs' range.`];
  if (results.some(({ sameResult }) => !sameResult)) {
    notes.push(
      "A result differs from the first run's: the job depends on arrival order, parallelism, time or chance.",
    );
  }
  return { title: 'Your job', tables: [{ title: job, columns, rows }], notes };
}
