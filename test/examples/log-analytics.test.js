import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { scratchFolder } from '../support/paths.js';
import { JITI, linesOf } from './run.js';

const linesIn = (bytes) => String(bytes).trimEnd().split(/\r?\n/);

/** `[url, hits, errors, bytes]` by a plain loop, the busiest first. */
function expectedRows(logs) {
  const rows = new Map();
  for (const name of readdirSync(logs)) {
    for (const line of linesIn(gunzipSync(readFileSync(join(logs, name))))) {
      const { request, status, bytes } = JSON.parse(line);
      const url = posix.normalize(/^GET ([^?]+)/.exec(request)[1]);
      const [, hits, errors, sum] = rows.get(url) ?? [url, 0, 0, 0];
      rows.set(url, [url, hits + 1, errors + Number(status === 503), sum + bytes]);
    }
  }
  return [...rows.values()].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1));
}

test('log-analytics writes the totals and the top 20 that a plain loop finds', async (t) => {
  const folder = scratchFolder(t);
  const [logs, totals, top] = ['logs', 'totals.csv', 'top.csv'].map((name) => join(folder, name));
  await linesOf([JITI, 'examples/log-analytics/make-logs.ts', logs, '200', '50']);
  const params = [`input=${logs}`, `totals=${totals}`, `top=${top}`];
  await linesOf(['dist/cli.js', 'run', 'examples/log-analytics/job.ts', ...params]);

  const rows = expectedRows(logs);
  assert.equal(Math.round(rows[0][1] / 1000), 4, 'One URL has 40% of the traffic.');
  const expected = ['url,hits,errors,bytes', ...rows.map(String)];
  assert.deepEqual(linesIn(readFileSync(top)), expected.slice(0, 21));
  assert.deepEqual(linesIn(readFileSync(totals)).sort(), expected.sort());
});
