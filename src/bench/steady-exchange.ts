// Times an edge while it runs, so that a case takes as long on a slow machine as on a fast one, and
// neither starting threads nor compiling is in the figure.
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from '../core/numbers.js';
import type { JobMetrics } from '../engine/metrics.js';
import { bytesPerRecord, createPhaseWord, Phase, sendersReported } from './allocation-meter.js';
import { createClock, verify } from './checked-run.js';
import { copiesOf, type Edge, exchangeJob, tallyOfSenders } from './exchange-job.js';
import { imbalanceOf, sample } from './sampling.js';

const POLL_MS = 5;

export interface Timing {
  /** Timed stretches per case. */
  runs: number;
  /** The length of each. */
  runMs: number;
  /** How long records flow before the first. */
  warmUpMs: number;
}

export interface ExchangeFigures {
  /** Records sent, in the median run. Under broadcast, every receiver gets that many. */
  recordsPerSecond: number;
  /** The slowest run's time less the fastest's, as a share of the median. */
  spread: number;
  /** The busiest receiver's records over the mean; 1 is even. */
  imbalance: number;
  /** On the heap, to make a record, send it and receive it. */
  bytesPerRecord: number;
  /** Records per receiver, warm-up included. All of them were checked. */
  received: number[];
}

export async function measureExchange(
  edge: Edge,
  { runs, runMs, warmUpMs }: Timing,
  signal?: AbortSignal,
): Promise<ExchangeFigures> {
  const phase = createPhaseWord();
  const params = { ...edge, records: Number.MAX_SAFE_INTEGER, clock: createClock(), phase };
  const run = exchangeJob.start(params, { signal });
  const copies = copiesOf(edge);
  const countsOf = ({ subtasks }: JobMetrics): number[] => subtasks.map((s) => s.recordsIn);
  const arrived = (): number => sum(countsOf(run.metrics()).slice(edge.up)) / copies;

  // The source is endless, so the result comes early only as a failure.
  const ended = new AbortController();
  run.result.catch(() => ended.abort());
  const wait = (ms: number) =>
    sleep(ms, undefined, { signal: ended.signal }).catch(() => run.result);
  const until = async (isReady: () => boolean): Promise<void> => {
    while (!isReady()) await wait(POLL_MS);
  };

  await until(() => arrived() > 0);
  await wait(warmUpMs);
  Atomics.store(phase, 0, Phase.Measuring);
  const { median: msPerRecord, spread } = await sample(runs, async () => {
    const before = arrived();
    const started = performance.now();
    await wait(runMs);
    await until(() => arrived() > before);
    return (performance.now() - started) / (arrived() - before);
  });
  Atomics.store(phase, 0, Phase.Over);
  await until(() => sendersReported(run.metrics().counters) === edge.up);

  const result = await run.stop();
  const { counters } = result;
  const counts = countsOf(result);
  const received = counts.slice(edge.up);
  verify(
    { received: counters.received, checksum: counters.checksum },
    tallyOfSenders(edge, counts.slice(0, edge.up)),
  );
  return {
    recordsPerSecond: 1000 / msPerRecord,
    spread,
    imbalance: imbalanceOf(received),
    bytesPerRecord:
      bytesPerRecord(counters, 'sender') + bytesPerRecord(counters, 'receiver') * copies,
    received,
  };
}
