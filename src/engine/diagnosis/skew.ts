import { percent, sum } from '../../core/numbers.js';
import { readKeySample } from '../../partitioning/key-sample.js';
import type { EdgeRings } from '../edge-rings.js';
import type { EdgeMetrics } from '../metrics.js';
import type { Finding } from './finding.js';

/** With fewer records, an uneven spread is chance, and costs nothing. */
const FEWEST_RECORDS = 1000;
/** One key with 40% of the records gives one of two subtasks 1.4 times its share. */
const SKEWED = 1.3;
const KEYS_SHOWN = 5;
/** Below this share, a key's place in a sample is chance. */
const NOTABLE_SHARE = 0.04;

/** Looks at how evenly a keyBy or a custom partitioner spreads its records. */
export function findSkew(
  { planned, keySamples }: EdgeRings,
  { channels }: EdgeMetrics,
): Finding | undefined {
  const { to, from, strategy, input } = planned;
  // After a combiner, a hot key crosses as a few records.
  if (!strategy.routesByRecord || input.combiner || to.parallelism === 1) return undefined;
  const received = Array.from({ length: to.parallelism }, () => 0);
  const sent = Array.from({ length: from.parallelism }, () => 0);
  for (const channel of channels) {
    received[channel.to] += channel.records;
    sent[channel.from] += channel.records;
  }
  const total = sum(received);
  const most = Math.max(...received);
  const unused = received.filter((records) => records === 0).length;
  if (total < FEWEST_RECORDS || (unused === 0 && most / total < SKEWED / to.parallelism))
    return undefined;

  const sampled = keySamples ? keyShares(keySamples, sent) : [];
  const keys = sampled.filter(({ share }) => share >= NOTABLE_SHARE).slice(0, KEYS_SHOWN);
  const listed = keys
    .map(({ key, share }) => `${JSON.stringify(key)} ${percent(share)}`)
    .join(', ');
  const common = { operator: to.name, ...(keySamples && { keys }) };
  const busiest = `Subtask ${received.indexOf(most)} of ${to.name} got ${percent(most / total)} of the records, against a fair ${percent(1 / to.parallelism)}.`;
  const starved = `${unused} of the ${to.parallelism} subtasks of ${to.name} got no records`;
  if (keySamples === undefined) {
    const advice = "Make partitionCustom's function spread its keys evenly, or use rebalance().";
    return { ...common, kind: 'skew', message: unused > 0 ? `${starved}.` : busiest, advice };
  }
  if (unused > 0) {
    return {
      ...common,
      kind: 'few-keys',
      message: `${starved}, because there are too few keys: a sample has ${sampled.length}${listed && ` (${listed})`}.`,
      advice: `Key by something finer, such as an array of two fields, or lower its parallelism to ${to.parallelism - unused}.`,
    };
  }
  return {
    ...common,
    kind: 'skew',
    message: listed ? `${busiest} The hottest keys, by a sample: ${listed}.` : busiest,
    advice:
      'Use a windowed count, sum, min, max or aggregate with combine: true, which fold a hot key before the edge; ' +
      'or do the costly work before keyBy; or split the key, as in [key, id % 8], and merge the results.',
  };
}

/** Commonest first. A writer's sample weighs as much as the records that it sent. */
function keyShares(
  samples: SharedArrayBuffer,
  sent: readonly number[],
): NonNullable<Finding['keys']> {
  const total = sum(sent);
  const shares = new Map<string, { key: string; share: number }>();
  sent.forEach((records, writer) => {
    const sample = readKeySample(samples, writer);
    for (const { hash, text } of sample) {
      const entry = shares.get(`${hash} ${text}`) ?? { key: text, share: 0 };
      entry.share += records / total / sample.length;
      shares.set(`${hash} ${text}`, entry);
    }
  });
  return [...shares.values()].sort((a, b) => b.share - a.share);
}
