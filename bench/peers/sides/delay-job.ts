// One record a millisecond crosses an edge, carrying the time at which it was made.
import { setTimeout as sleep } from 'node:timers/promises';
import { defineJob } from 'millrace';

const nowMs = (): number => Number(process.hrtime.bigint()) / 1e6;

async function* paced(records: number) {
  const started = nowMs();
  for (let id = 0; id < records; id++) {
    while (nowMs() < started + id) await sleep(1);
    yield { id, madeMs: nowMs() };
  }
}

const delayJob = defineJob(import.meta.url, (env, { delays }: { delays: Float64Array }) => {
  env
    .fromSource(() => paced(delays.length), { bounded: true })
    .rebalance()
    .addSink(({ id, madeMs }) => void (delays[id] = nowMs() - madeMs))
    .setParallelism(2);
});

export async function delayP99(records: number): Promise<number> {
  const delays = new Float64Array(new SharedArrayBuffer(records * 8)).fill(NaN);
  await delayJob.execute({ delays });
  const lost = delays.findIndex(Number.isNaN);
  if (lost >= 0) throw new Error(`Record ${lost} never arrived.`);
  return delays.sort()[Math.ceil(records * 0.99) - 1];
}
