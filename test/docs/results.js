// What each sample that is a job must give: the `records` of its last statement, the lines that it
// `prints`, and the lines of its `files`. A sample is known by its page and its place there.
import { clicks, lines } from './prelude.js';

const MINUTE = 60_000;

function countsPerMinute(field) {
  const counts = new Map();
  for (const click of clicks) {
    const start = click.time - (click.time % MINUTE);
    const name = `${click[field]} ${start}`;
    const value = (counts.get(name)?.value ?? 0) + 1;
    counts.set(name, { key: click[field], value, start, end: start + MINUTE });
  }
  return [...counts.values()];
}

const isFollowed = ({ user, time }) =>
  clicks.some((next) => next.user === user && next.time > time && next.time <= time + MINUTE);

const silences = clicks
  .filter((click) => !isFollowed(click))
  .map(({ user, time }) => ({ user, silentAt: time + MINUTE }));

const order = { id: 1, item: 'tea', city: 'beijing', time: 1000 };

export const RESULTS = {
  'async-1': { records: [{ url: 'https://example.invalid/', body: 'made up' }] },
  'checkpoints-2': { prints: clicks.map((_, offset) => `{ offset: ${offset} }`) },
  'jobs-1': { files: { 'sorted.txt': lines.toSorted() }, inOrder: true },
  'jobs-2': { files: { 'report.md': ['# Report', ...lines] }, inOrder: true },
  'jobs-3': { files: { 'rejected.txt': lines.filter((line) => line.includes(' ')) } },
  'reading-1': { prints: ["{ shop: 'north', cents: 250n }"] },
  'reading-2': { prints: /^.*line: 901, text: '\{oops'.*$/ },
  'state-1': { records: silences },
  'state-2': { records: [{ ...order, price: 3 }] },
  'strategies-1': { records: [order] },
  'strategies-2': { files: { 'out.txt': lines.map((line) => line.toUpperCase()) }, inOrder: true },
  'time-1': { records: countsPerMinute('user') },
  'time-2': { files: { 'late.jsonl': [] } },
  'time-3': {
    records: clicks
      .filter(({ user, time }) => user === 'ann' && time <= 3_000_000)
      .map(({ page }) => ({ page, amount: 5 })),
  },
  'windows-1': { records: countsPerMinute('page') },
  'windows-2': { records: countsPerMinute('user') },
  'windows-3': { records: [] },
  'writing-1': {
    files: {
      'out/totals.csv': ['key,value', 'tea,3'],
      'out/events.jsonl.gz': clicks.map((click) => JSON.stringify(click)),
    },
    prints: lines,
  },
};
