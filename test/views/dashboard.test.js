import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { openDashboard, serveDashboard, writeReport } from 'millrace/views';
import { History, MAX_SAMPLES } from '#internal/views/dashboard/history.js';
import { gated, HOSTILE } from '../fixtures/dashboard.js';
import { runNode, startNode } from '../support/child.js';
import { deadline, startFor } from '../support/jobs.js';
import { SharedLatch } from '../support/latch.js';
import { cliPath, fixture, scratchFolder } from '../support/paths.js';

const command = (...args) => [cliPath, 'run', fixture('dashboard.js'), '--job', 'gated', ...args];
const snapshotIn = (page) => JSON.parse(/id="snapshot">(.*?)<\/script>/s.exec(page)[1]);
const savedAt = (path) => snapshotIn(readFileSync(path, 'utf8'));

async function ask(url, options) {
  const [response] = await once(request(url, { agent: false, ...options }).end(), 'response');
  return response;
}

async function served(t) {
  const gate = new SharedLatch();
  const run = startFor(t, gated, { gate: gate.buffer }, { singleThread: true });
  t.after(() => gate.open());
  return { gate, run, dashboard: await serveDashboard(run) };
}

test('the server only reads, and only for this machine', deadline, async (t) => {
  const { url } = (await served(t)).dashboard;
  const { hostname, port } = new URL(url);
  const status = async (path, options) => (await ask(url + path, options)).resume().statusCode;
  assert.equal(hostname, '127.0.0.1');
  assert.equal(snapshotIn(await text(await ask(url))).state, 'running');
  assert.equal(await status('', { headers: { host: `localhost:${port}` } }), 200);
  assert.equal(await status('package.json'), 404);
  for (const path of ['', 'events']) {
    for (const method of ['POST', 'PUT', 'DELETE'])
      assert.equal(await status(path, { method }), 405);
    for (const host of ['example.test', `localhost.example.test:${port}`]) {
      assert.equal(await status(path, { headers: { host } }), 403);
    }
  }
});

test('the server sends the last figures and ends with the job', deadline, async (t) => {
  const { gate, dashboard } = await served(t);
  const events = text(await ask(`${dashboard.url}events`));
  gate.open();
  const last = JSON.parse((await events).trim().split('data: ').at(-1));
  assert.equal(last.state, 'finished');
  assert.deepEqual(last.edges[0].records, [[2, 3]]);
  await dashboard.closed;
  await (await openDashboard({ port: Number(new URL(dashboard.url).port) })).close();
});

test('closing the server leaves the job running', deadline, async (t) => {
  const { gate, run, dashboard } = await served(t);
  await dashboard.close();
  gate.open();
  assert.equal((await run.result).counters.Take, 5);
});

test('a busy port or a bad report path is refused before the job starts', deadline, async (t) => {
  const folder = scratchFolder(t);
  const taken = await openDashboard();
  t.after(() => taken.close());
  for (const [flags, message] of [
    [['--ui-port', new URL(taken.url).port], /port \d+: it is already in use/],
    [['--ui-port', '70000'], /from 0 to 65535/],
    [['--report', join(folder, 'missing', 'run.html')], /folder does not exist/],
    [['--report', folder], /it is a folder/],
    [['--report', join(folder, 'input.csv')], /ends in \.html/],
  ]) {
    const { code, stderr } = await runNode(command('fail=started', ...flags));
    assert.equal(code, 2);
    assert.match(stderr, /^millrace: .*\n$/);
    assert.match(stderr, message);
  }
});

test('run --ui --report ends with a failed job, and saves its error', deadline, async (t) => {
  const path = join(scratchFolder(t), 'run.html');
  const { code, stdout, stderr } = await runNode(command('fail=boom', '--ui', '--report', path));
  assert.deepEqual([code, stdout], [1, '']);
  assert.match(stderr, /dashboard is at http:\/\/127\.0\.0\.1:\d+\//);
  assert.equal(savedAt(path).state, 'failed');
  assert.match(savedAt(path).error, /boom/);
});

test('a job that cannot start leaves no server and no report', deadline, async (t) => {
  const path = join(scratchFolder(t), 'run.html');
  assert.equal((await runNode(command('name:=1', '--ui', '--report', path))).code, 1);
  assert.equal(existsSync(path), false);
});

test('an interrupted run saves a report that says so', deadline, async (t) => {
  const path = join(scratchFolder(t), 'run.html');
  const { child, ended } = startNode(command('count:=1e15', '--ui', '--report', path));
  const [line] = await once(child.stderr, 'data');
  await text(await ask(/http:\S+/.exec(line)[0]));
  child.kill('SIGINT');
  assert.equal((await ended).code, 130);
  assert.equal(savedAt(path).state, 'stopped');
});

test('writeReport saves the page, then settles as the job did', deadline, async (t) => {
  const path = join(scratchFolder(t), 'run.html');
  const start = (params) => gated.start(params, { singleThread: true });
  const result = await writeReport(start({ name: HOSTILE }), path);
  assert.deepEqual(savedAt(path).counters, result.counters);
  assert.ok(!readFileSync(path, 'utf8').includes('<img'));

  await assert.rejects(writeReport(start({ fail: 'boom' }), path), { name: 'JobError' });
  assert.equal(savedAt(path).state, 'failed');

  const cancelled = start();
  cancelled.cancel();
  await assert.rejects(writeReport(cancelled, path), { name: 'AbortError' });
  assert.equal(savedAt(path).state, 'cancelled');
});

test('the history of a month stays bounded, and evenly spaced from the start', () => {
  const history = new History();
  let atMs = 0;
  for (; atMs < 30 * 86_400_000; atMs += history.intervalMs) history.add({ atMs, totals: [] });
  const times = history.until({ atMs, totals: [] }).map((sample) => sample.atMs);
  assert.ok(times.length > MAX_SAMPLES / 2 && times.length <= MAX_SAMPLES + 1);
  assert.deepEqual(
    times,
    times.map((_, index) => index * history.intervalMs),
  );
});
