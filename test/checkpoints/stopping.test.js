import assert from 'node:assert/strict';
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { defineJob } from 'millrace';
import { deadline } from '../support/jobs.js';
import { scratchFolder } from '../support/paths.js';

test(
  'sources pause on stop(), even while an earlier checkpoint is written',
  deadline,
  async (t) => {
    let made = 0;
    const readLate = [];
    const { writeFile } = fs;
    fs.writeFile = async (path, ...rest) => {
      if (String(path).endsWith('checkpoint.tmp')) {
        void run.stop();
        const before = made;
        // The job shares this thread, and takes a turn between any two of these.
        for (let turn = 0; turn < 20; turn++) await setImmediate();
        readLate.push(made - before);
      }
      return writeFile(path, ...rest);
    };
    syncBuiltinESMExports();
    t.after(() => {
      fs.writeFile = writeFile;
      syncBuiltinESMExports();
    });

    const job = defineJob(import.meta.url, (env) => {
      env.generate(Infinity, () => made++).addSink(() => {});
    });
    const checkpoint = { dir: scratchFolder(t), intervalMs: 1 };
    const run = job.start({}, { singleThread: true, parallelism: 1, checkpoint });
    assert.equal((await run.result).stopped, true);
    assert.deepEqual(readLate, [0, 0]);
  },
);
