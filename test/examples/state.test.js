import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { createJiti } from 'jiti';
import { assertSameRecords, deadline, range } from '../support/jobs.js';
import { liveRun } from '../support/live.js';
import { JITI, linesOf, textFile } from './run.js';

const MINUTE = 60_000;

test('broadcast-rules reports the payments over their limit', deadline, async () => {
  const lines = await linesOf(['dist/cli.js', 'run', 'examples/broadcast-rules.ts']);
  assert.deepEqual(lines.map((line) => JSON.parse(line)).sort(), [
    'payment 93: 930 EUR is over 900',
    'payment 96: 960 EUR is over 900',
    'payment 97: 970 USD is over 950',
    'payment 99: 990 EUR is over 900',
  ]);
});

test('the click-sessions demo credits purchases and finds the crawler', deadline, async () => {
  const lines = await linesOf([JITI, 'examples/click-sessions/demo.ts']);
  // When the scraper becomes a bot depends on when the new rule arrives.
  const results = lines.map((line) => JSON.parse(line)).filter(({ user }) => user !== 'scraper');
  const at = (round) => round * 120 * MINUTE;
  assertSameRecords(results, [
    ...[0, 3, 5].map((n) => ({ user: 'shopper', start: at(n), clicks: 3, amount: 10 + n })),
    ...range(6).map((n) => ({ user: 'crawler', start: at(n), clicks: 80, bot: true })),
  ]);
});

test('click-sessions goes from history to live, and obeys a new rule', deadline, async (t) => {
  const jiti = createJiti(import.meta.url);
  const { clickSessions } = await jiti.import('../../examples/click-sessions/job.ts');
  const history = textFile(t, `user,time\na,0\na,${MINUTE}\n`);
  const live = liveRun(t, clickSessions, { history }, ['clicks', 'purchases', 'rules']);
  const click = (minute) => live.clicks.write({ user: 'a', time: minute * MINUTE });

  [20, 200].forEach(click);
  for (const minute of [80, 81, 210]) {
    live.purchases.write({ user: 'a', time: minute * MINUTE, amount: minute });
  }
  await live.until(({ amount }) => amount === 80);

  live.rules.write({ maxClicks: 2 });
  while (live.run.metrics().counters.rulesApplied !== 2) await sleep(5, null, { signal: t.signal });
  [201, 202].forEach(click);
  assert.deepEqual(await live.finish(), [
    { user: 'a', start: 0, clicks: 3, amount: 80 },
    { user: 'a', start: 200 * MINUTE, clicks: 3, bot: true },
  ]);
});
