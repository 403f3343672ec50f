// A source and four keyed stages at a high parallelism, in a process of its own: prints what they cost.
import { defineJob, isMain, type DataStream } from 'millrace';
import { createClock, tallySink, verify } from '#internal/bench/checked-run.js';
import { threadCount } from '#internal/views/plan-words.js';
import { digest, each, readings, type Reading } from './readings.js';

/** Few, so that the figures are those of the threads and rings, not of the work. */
const RECORDS = 5000;

export interface Footprint {
  parallelism: number;
  threads: number;
  channels: number;
  /** The calling thread's buffers, which are the rings, the counters and little else. */
  sharedBytes: number;
  peakBytes: number;
  /** Until the first record is made. */
  startMs: number;
  wallMs: number;
  cpuMs: number;
  metricsMs: number;
}

const job = defineJob(import.meta.url, (env, { began }: { began: BigInt64Array }) => {
  let stream: DataStream<Reading> = readings(env, RECORDS).map((record) => {
    if (record.seq === 0) began[0] = process.hrtime.bigint();
    return record;
  });
  for (const field of ['device', 'level', 'seq', 'device'] as const) {
    stream = stream.keyBy((record) => record[field]).map((record) => record);
  }
  stream.addSink(tallySink(createClock(), digest));
});

if (isMain(import.meta.url)) {
  const parallelism = Number(process.argv[2]);
  const began = new BigInt64Array(new SharedArrayBuffer(8));
  const started = process.hrtime.bigint();
  const sinceStart = (time = process.hrtime.bigint()) => Number(time - started) / 1e6;
  const running = job.start({ began }, { parallelism });
  const sharedBytes = process.memoryUsage().arrayBuffers;
  const asked = performance.now();
  running.metrics();
  const metricsMs = performance.now() - asked;
  const { edges, counters } = await running.result;
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  const footprint: Footprint = {
    parallelism,
    threads: threadCount(job.topology({ began }, { parallelism })),
    channels: edges.reduce((sum, { channels }) => sum + channels.length, 0),
    sharedBytes,
    peakBytes: maxRSS * 1024,
    startMs: sinceStart(began[0]),
    wallMs: sinceStart(),
    cpuMs: (userCPUTime + systemCPUTime) / 1e3,
    metricsMs,
  };
  let checksum = 0;
  each(RECORDS, (record) => (checksum += digest(record)));
  verify(
    { received: counters.received, checksum: counters.checksum },
    { received: RECORDS, checksum },
  );
  console.log(JSON.stringify(footprint));
}
