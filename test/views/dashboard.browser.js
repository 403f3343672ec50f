// Needs Chromium, so it runs as `npm run test:browser`, not with `npm test`.
// SCREENSHOTS=folder keeps a picture of each layout.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { serveDashboard, writeReport } from 'millrace/views';
import { chromium } from 'playwright-core';
import { gated, HOSTILE, line, timed } from '../fixtures/dashboard.js';
import { deadline, startFor } from '../support/jobs.js';
import { SharedLatch } from '../support/latch.js';
import { scratchFolder } from '../support/paths.js';

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
  args: ['--disable-background-networking'],
});
after(() => browser.close());

/** Fails the test on any error in the page, refusal by its policy, or request for anything else. */
async function open(t, url) {
  const offline = url.startsWith('file:');
  const page = await browser.newPage({ offline, viewport: { width: 1280, height: 800 } });
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => problems.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || problems.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(url);
  return page;
}

async function openReport(t, run) {
  const path = join(scratchFolder(t), 'run.html');
  await writeReport(run, path).catch((error) => assert.equal(error.name, 'JobError'));
  return open(t, pathToFileURL(path).href);
}

const counts = async (cells) => (await cells.allTextContents()).map((n) => +n.replaceAll(',', ''));

test('a live page follows the job, and keeps its last figures', deadline, async (t) => {
  const gate = new SharedLatch();
  const run = startFor(t, gated, { count: 2001, gate: gate.buffer });
  const dashboard = await serveDashboard(run);
  const page = await open(t, dashboard.url);
  await page.getByText('2,001 records').waitFor();
  assert.equal(await page.getByRole('status').textContent(), 'running');
  gate.open();
  await dashboard.closed;
  await page.locator('.state.finished').waitFor();
  assert.deepEqual(await counts(page.locator('.heat td')), [1000, 1001]);
  assert.equal(await page.locator('[data-edge] [data-live]').textContent(), '2K sent');
  assert.equal(await page.locator('.subtask').count(), 3);
  assert.doesNotMatch(await page.locator('polyline').getAttribute('points'), /NaN|Infinity/);
});

test('it shows watermarks and state, and that its server is gone', deadline, async (t) => {
  const at = Date.UTC(2024, 4, 1, 12, 0, 30);
  const dashboard = await serveDashboard(startFor(t, timed, { at }, { parallelism: 2 }));
  const page = await open(t, dashboard.url);
  await page.locator('.chain', { hasText: '2024-05-01T12:00:29.999Z' }).first().waitFor();
  await page.locator('.tile', { hasText: /^State3entries$/ }).waitFor();
  await dashboard.close();
  await page.locator('.state.disconnected').waitFor();
});

test('it shows checkpoints', deadline, async (t) => {
  const checkpoint = { dir: scratchFolder(t), intervalMs: 20 };
  const run = line.start({ operators: 2, count: 1e12 }, { parallelism: 1, checkpoint });
  try {
    const page = await open(t, (await serveDashboard(run)).url);
    await page.locator('.tile', { hasText: /^Checkpoints[1-9].* bytes in/ }).waitFor();
    await run.stop();
    await page.locator('.state.stopped').waitFor();
  } finally {
    await run.stop();
  }
});

test('names and errors stay text in the report of a failed job', deadline, async (t) => {
  const run = gated.start({ name: HOSTILE, fail: HOSTILE }, { name: HOSTILE, singleThread: true });
  const page = await openReport(t, run);
  assert.equal(await page.getByRole('status').textContent(), 'failed');
  for (const part of ['h1', '.error', '.subtasks', '.edge', '#graph']) {
    assert.ok((await page.locator(part).textContent()).includes(HOSTILE), part);
  }
  assert.equal(await page.locator('img').count(), 0);
});

test('the diagnosis is on the page, with its keys as text', deadline, async (t) => {
  const params = { operators: 3, count: 200_000, name: HOSTILE };
  const run = line.start(params, { parallelism: 8, singleThread: true });
  const page = await openReport(t, run);
  const { diagnosis } = await run.result;
  assert.ok(diagnosis.some(({ kind }) => kind === 'skew'));
  assert.deepEqual(
    await page.locator('.finding p').allTextContents(),
    diagnosis.flatMap(({ message, advice }) => [message, advice]),
  );
  assert.equal(await page.locator('img').count(), 0);
});

for (const [operators, parallelism] of [
  [3, 2],
  [3, 32],
  [30, 2],
  [30, 32],
]) {
  test(
    `${operators} operators at parallelism ${parallelism} fit, with exact counts`,
    deadline,
    async (t) => {
      const run = line.start(
        { operators },
        { parallelism, singleThread: true, channelBytes: 1024 },
      );
      const page = await openReport(t, run);
      const { edges } = await run.result;
      assert.equal(
        await page.locator('.edge', { hasText: '20,000 records' }).count(),
        edges.length,
      );

      const backgrounds = new Set();
      for (const colorScheme of ['light', 'dark']) {
        await page.emulateMedia({ colorScheme });
        backgrounds.add(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
        if (!process.env.SCREENSHOTS) continue;
        const path = join(
          process.env.SCREENSHOTS,
          `${operators}-${parallelism}-${colorScheme}.png`,
        );
        await page.screenshot({ path, fullPage: true });
      }
      assert.equal(backgrounds.size, 2);
      assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 1280);

      const edge = page.locator('.edge').first();
      const sent = edges[0].channels.map(({ records }) => records);
      if (parallelism === 32) {
        await edge.locator('canvas').hover({ position: { x: 5, y: 8 } });
        assert.equal(await edge.locator('.readout').textContent(), `1 → 0: ${sent[32]} records`);
        await edge.getByText('All counts').click();
        await edge.locator('.heat td').first().waitFor();
      }
      assert.deepEqual(await counts(edge.locator('.heat td')), sent);
    },
  );
}
