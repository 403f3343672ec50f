// From samples to medians, ratios and verdicts, in the words that the console and the page share.
import { units, type Case, type Group, type Target } from './case.js';

/** One measured case. `--json` writes a list of these. */
export interface Result {
  group: string;
  name: string;
  unit: Case['unit'];
  targets: Target[];
  machine: string;
  scale: number;
  samples: Record<string, number[]>;
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const rounded = (value: number): string =>
  value.toLocaleString('en', { maximumSignificantDigits: 3 });

/** The median, and half the range as a share of it. */
export function figure(values: number[]): string {
  const spread = (Math.max(...values) - Math.min(...values)) / 2 / median(values);
  return `${rounded(median(values))} ±${Math.round(spread * 100)}%`;
}

const peersOf = ({ samples }: Result): string[] =>
  Object.keys(samples).filter((side) => side !== 'millrace');

/** How many times better Millrace is than a side; NaN if that side did not run. */
export function ratio({ samples, unit }: Pick<Result, 'samples' | 'unit'>, side: string): number {
  const quotient = median(samples.millrace) / median(samples[side] ?? []);
  return units[unit].higherIsBetter ? quotient : 1 / quotient;
}

function judgeRatio(value: number, { against, atLeast }: NonNullable<Group['mean']>): string {
  const verdict = value >= atLeast ? 'met' : 'missed';
  return `${atLeast}x ${against}: ${Number.isNaN(value) ? 'not measured' : verdict}`;
}

export function verdicts(result: Result): string {
  const judge = (target: Target): string => {
    if ('against' in target) return judgeRatio(ratio(result, target.against), target);
    const met = median(result.samples.millrace) < target.under;
    return `under ${target.under} ${result.unit}: ${met ? 'met' : 'missed'}`;
  };
  return result.targets.map(judge).join('; ');
}

export const describePeers = (result: Result): string[] =>
  peersOf(result).map(
    (side) => `${side} ${figure(result.samples[side])} (${rounded(ratio(result, side))}x)`,
  );

/** The line on a group's geometric mean, if it has one and all its cases were compared. */
export function describeMean(
  { mean, cases }: Group,
  results: Result[],
  judged = false,
): string | undefined {
  if (!mean || results.length < cases.length) return undefined;
  const logs = results.map((result) => Math.log(ratio(result, mean.against)));
  const value = Math.exp(logs.reduce((sum, log) => sum + log) / logs.length);
  if (Number.isNaN(value)) return undefined;
  return `Geometric mean of the ${logs.length} ratios: ${rounded(value)}x${judged ? ` (${judgeRatio(value, mean)})` : ''}.`;
}
