// Runs the compiled samples that the arguments name, one after another in this process.
import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { RUN_INPUTS } from './prelude.js';

for (const file of process.argv.slice(2)) {
  try {
    const { sample, readsInput } = await import(pathToFileURL(file).href);
    if (sample === undefined) continue;
    const inputs = readsInput ? RUN_INPUTS : {};
    const result = await sample.execute({}, { singleThread: true, parallelism: 2, inputs });
    assert.ok(result.recordsRead > 0, 'The sample read no records.');
  } catch (error) {
    console.error(file, error);
    process.exitCode = 1;
  }
}
