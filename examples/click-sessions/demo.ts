// Runs job.ts on made-up shoppers: two rounds of visits from a file, then four live ones.
//   npx jiti examples/click-sessions/demo.ts
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Click, clickSessions, MINUTE } from './job.js';

const ROUND = 120 * MINUTE;
const CLICKS_PER_VISIT = { shopper: 3, scraper: 30, crawler: 80 };

const clicksOf = (round: number): Click[] =>
  Object.entries(CLICKS_PER_VISIT)
    .flatMap(([user, length]) =>
      Array.from({ length }, (_, index) => ({ user, time: round * ROUND + index * 1000 })),
    )
    .sort((a, b) => a.time - b.time);

async function* clicks() {
  for (const round of [2, 3, 4, 5]) {
    await sleep(200);
    yield* clicksOf(round);
  }
}

async function* rules() {
  await sleep(500);
  yield { maxClicks: 20 };
}

const purchases = [0, 3, 5].map((round) => ({
  user: 'shopper',
  time: round * ROUND + 45 * MINUTE,
  amount: 10 + round,
}));

const folder = mkdtempSync(join(tmpdir(), 'clicks-'));
try {
  const history = join(folder, 'history.csv');
  const rows = [0, 1].flatMap(clicksOf).map(({ user, time }) => `${user},${time}\n`);
  writeFileSync(history, `user,time\n${rows.join('')}`);
  const inputs = { clicks: clicks(), rules: rules(), purchases };
  for await (const result of clickSessions.stream({ history }, { inputs })) {
    console.log(JSON.stringify(result));
  }
} finally {
  rmSync(folder, { recursive: true });
}
