import { basename } from 'node:path';
import { defineJob } from '../api/job.js';
import { checkText } from '../core/checks.js';
import { PlanError, show } from '../core/errors.js';
import { hashKey } from '../partitioning/key-hash.js';
import type { Sample } from './workload.js';

/** Every thread holds a copy of the sample. */
const MOST_RECORDS = 50_000;
const MOST_CHARACTERS = 8_000_000;

const readJob = defineJob(import.meta.url, (env, { file }: { file: string }) =>
  env.setParallelism(1).readJsonLines(file),
);

/** The first records of a JSON Lines file. Each must have a key in the field `key`. */
export async function readSample(file: string, key: string, signal?: AbortSignal): Promise<Sample> {
  checkText('The key field', key);
  const records: Sample['records'] = [];
  let characters = 0;
  for await (const record of readJob.stream({ file }, { singleThread: true, signal })) {
    const value = (record as Sample['records'][number] | null)?.[key];
    try {
      hashKey(value);
    } catch {
      throw new PlanError(
        `Record ${records.length + 1} of ${file} has ${show(value)} in the field ${show(key)}. ` +
          'Name a field that holds a string, number or boolean, or an array of these, in every record.',
      );
    }
    characters += JSON.stringify(record).length;
    records.push(record as Sample['records'][number]);
    if (records.length === MOST_RECORDS || characters >= MOST_CHARACTERS) break;
  }
  if (records.length === 0) throw new PlanError(`${file} holds no records.`);
  return { name: basename(file), records, key };
}
