import { sum } from '../core/numbers.js';
import { Bench, type Statistics, type Task } from 'tinybench';

export function statisticsOf({ name, result }: Task): Statistics {
  if (result.state !== 'completed') throw new Error(`${name} did not complete: ${result.state}.`);
  return result.latency;
}

/** The median of `runs` timings, and their range as a share of it. */
export async function sample(
  runs: number,
  time: () => Promise<number>,
): Promise<{ median: number; spread: number }> {
  const bench = new Bench({ time: 0, iterations: runs, warmup: false, throws: true });
  // Unless told that it is async, tinybench calls a function once more to find out.
  bench.add('run', async () => ({ overriddenDuration: await time() }), { async: true });
  const [task] = await bench.run();
  const { p50, min, max } = statisticsOf(task);
  return { median: p50, spread: (max - min) / p50 };
}

export const unique = <T>(values: readonly T[]): T[] => [...new Set(values)];

/** The largest count over the mean: 1 if they are equal, and n if one of n has everything. */
export function imbalanceOf(counts: readonly number[]): number {
  const total = sum(counts);
  return total === 0 ? 1 : (Math.max(...counts) * counts.length) / total;
}
