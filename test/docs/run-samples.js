// Runs the compiled samples that the arguments name, one after another in this process. A job is run
// whole and, if its input can be replayed, again with a stop and a resume at another parallelism.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { linesOf } from '../support/child.js';
import { assertSameRecords, tinyRings } from '../support/jobs.js';
import { RUN_INPUTS } from './prelude.js';
import { RESULTS } from './results.js';

let printed = '';
const { writeSync } = fs;
fs.writeSync = (fd, bytes, ...rest) =>
  fd === 1 ? ((printed += bytes), bytes.length) : writeSync(fd, bytes, ...rest);
syncBuiltinESMExports();

/** Gives the records of the runs. Each but the last is stopped once it has read a few records. */
async function runInTurn({ sample, readsInput }, expected, parallelisms) {
  const records = [];
  for (const [index, parallelism] of parallelisms.entries()) {
    const run = sample[expected.records ? 'stream' : 'start'](
      {},
      {
        ...tinyRings,
        parallelism,
        singleThread: true,
        inputs: readsInput ? RUN_INPUTS : {},
        ...(parallelisms.length > 1 && { checkpoint: { dir: 'sample-checkpoints' } }),
      },
    );
    let watch;
    const stopSoon = () =>
      run.metrics().recordsRead > 50
        ? run.stop().catch(() => {})
        : (watch = setImmediate(stopSoon));
    if (index < parallelisms.length - 1) void stopSoon();
    try {
      if (expected.records) for await (const record of run) records.push(record);
      if (!(await run.result).stopped) break;
    } finally {
      clearImmediate(watch);
    }
  }
  return records;
}

async function check(module, expected, parallelisms) {
  const { files = {}, prints = [], inOrder } = expected;
  printed = '';
  assertSameRecords(await runInTurn(module, expected, parallelisms), expected.records ?? []);
  for (const [path, lines] of Object.entries(files)) {
    const bytes = fs.readFileSync(path);
    const found = linesOf(String(path.endsWith('.gz') ? gunzipSync(bytes) : bytes));
    (inOrder ? assert.deepEqual : assertSameRecords)(found, lines);
    fs.rmSync(path);
  }
  const shown = linesOf(printed).map((line) => line.replace(/^\d+> /, ''));
  if (prints instanceof RegExp) assert.match(shown.join('\n'), prints);
  else assertSameRecords(shown, prints);
}

for (const file of process.argv.slice(2)) {
  try {
    const module = await import(pathToFileURL(file).href);
    if (module.sample === undefined) continue;
    const expected = RESULTS[basename(file, '.js')];
    assert.ok(expected, 'results.js does not say what this sample must give.');
    for (const parallelisms of [[1], [3], [3, 2]]) await check(module, expected, parallelisms);
  } catch (error) {
    console.error(file, error);
    process.exitCode = 1;
  }
}
