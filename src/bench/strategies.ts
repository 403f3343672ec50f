import { checkInteger, checkOptions } from '../core/checks.js';
import { PlanError, show } from '../core/errors.js';
import { checkChoice, checkList } from './checks.js';
import type { Subtasks } from './exchange-job.js';
import { describeMachine } from './machine.js';
import { CHANNELS, measurePartitioner, type PartitionerCost } from './partitioner-job.js';
import { type StrategyName, strategyNames } from './routes.js';
import { readSample } from './sample-file.js';
import { unique } from './sampling.js';
import { shapeNames } from './shapes.js';
import { type ExchangeFigures, measureExchange, type Timing } from './steady-exchange.js';
import { allShapes, type AnyShapeName } from './varied-shapes.js';
import type { Workload } from './workload.js';

export interface StrategyBenchOptions extends Partial<Timing> {
  /** All by default. */
  strategies?: readonly StrategyName[];
  /** By default `number`, `string` and `event`, or none if there are `records`. */
  shapes?: readonly AnyShapeName[];
  /** A JSON Lines file of your own records, and the field to key them by. */
  records?: { file: string; key: string };
  /** By default 2 senders and 2 receivers. `forward` is left out where the two differ. */
  subtasks?: readonly Subtasks[];
  /** The share of records, 0 to 1, that get one hot key. */
  skew?: number;
  only?: 'exchange' | 'partitioner';
  signal?: AbortSignal;
  /** Called after each case. */
  onResult?(result: ExchangeResult | PartitionerResult, done: number, cases: number): void;
}

interface Labels {
  strategy: StrategyName;
  /** A shape's name, or that of the file of records. */
  shape: string;
}

export interface ExchangeResult extends Labels, Subtasks, ExchangeFigures {
  kind: 'exchange';
}

export interface PartitionerResult extends Labels, PartitionerCost {
  kind: 'partitioner';
}

export interface StrategyReport {
  kind: 'strategies';
  machine: string;
  settings: Timing & { skew: number; partitionerChannels: number };
  exchanges: ExchangeResult[];
  partitioners: PartitionerResult[];
}

const NAMES: readonly (keyof StrategyBenchOptions)[] = [
  'strategies',
  'shapes',
  'records',
  'subtasks',
  'skew',
  'only',
  'runs',
  'runMs',
  'warmUpMs',
  'signal',
  'onResult',
];
const MOST_SUBTASKS = 128;
const LONGEST_MS = 3_600_000;

/** Measures strategies on this machine. Rejects if any case delivers other records than it sent. */
export async function benchStrategies(options: StrategyBenchOptions = {}): Promise<StrategyReport> {
  checkOptions('benchStrategies', options, NAMES);
  const { strategies = strategyNames, subtasks = [{ up: 2, down: 2 }], skew = 0 } = options;
  const { runs = 3, runMs = 150, warmUpMs = 700, only, signal, onResult } = options;
  const timing = {
    runs: checkInteger('The number of runs', runs, 1),
    runMs: checkInteger("A run's milliseconds", runMs, 1, LONGEST_MS),
    warmUpMs: checkInteger("The warm-up's milliseconds", warmUpMs, 0, LONGEST_MS),
  };
  for (const name of checkList('strategies', strategies))
    checkChoice('strategy', name, strategyNames);
  for (const pair of checkList('subtasks', subtasks)) {
    checkInteger('The number of senders', pair?.up, 1, MOST_SUBTASKS);
    checkInteger('The number of receivers', pair.down, 1, MOST_SUBTASKS);
  }
  if (only !== undefined) checkChoice('table', only, ['exchange', 'partitioner']);
  if (typeof skew !== 'number' || !(skew >= 0 && skew <= 1)) {
    throw new PlanError(`The skew must be a share from 0 to 1, but is ${show(skew)}.`);
  }

  const cases: (() => Promise<ExchangeResult | PartitionerResult>)[] = [];
  for (const shape of await shapesOf(options)) {
    const name = typeof shape === 'string' ? shape : shape.name;
    for (const { up, down } of only === 'partitioner' ? [] : subtasks) {
      for (const strategy of unique(strategies).filter((one) => one !== 'forward' || up === down)) {
        cases.push(async () => {
          const figures = await measureExchange(
            { strategy, shape, skew, up, down },
            timing,
            signal,
          );
          return { kind: 'exchange', strategy, shape: name, up, down, ...figures };
        });
      }
    }
    for (const strategy of only === 'exchange' ? [] : unique(strategies)) {
      cases.push(async () => {
        const cost = await measurePartitioner({ strategy, shape, skew }, signal);
        return { kind: 'partitioner', strategy, shape: name, ...cost };
      });
    }
  }
  if (cases.length === 0) {
    throw new PlanError(
      'forward needs as many receivers as senders, so nothing is left to measure.',
    );
  }

  const results = [];
  for (const measure of cases) {
    const result = await measure();
    results.push(result);
    onResult?.(result, results.length, cases.length);
  }
  return {
    kind: 'strategies',
    machine: describeMachine(),
    settings: { ...timing, skew, partitionerChannels: CHANNELS },
    exchanges: results.filter((result) => result.kind === 'exchange'),
    partitioners: results.filter((result) => result.kind === 'partitioner'),
  };
}

async function shapesOf(options: StrategyBenchOptions): Promise<Workload['shape'][]> {
  const { records, shapes = records ? [] : shapeNames, signal } = options;
  if (options.shapes !== undefined) checkList('shapes', shapes);
  for (const name of shapes) checkChoice('shape', name, Object.keys(allShapes));
  if (records === undefined) return unique(shapes);
  checkOptions('The option records', records, ['file', 'key']);
  return [await readSample(records.file, records.key, signal), ...unique(shapes)];
}
