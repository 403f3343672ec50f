// The one job behind every feature, for the library and the command line alike.
import { defineJob, type DataStream } from 'millrace';
import { createClock, tallySink } from '#internal/bench/checked-run.js';
import type { Params } from './feature.js';
import { features } from './features/index.js';

export const job = defineJob(import.meta.url, (env, { name, records, folder }: Params) => {
  const feature = features[name];
  const results = feature.build(env, records, folder);
  if (feature.drive || feature.readBack) return results;
  (results as DataStream<number>).addSink(tallySink(createClock(), (digest: number) => digest));
  return undefined;
});
