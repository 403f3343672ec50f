// What the manual's samples may take for granted.

/** Enough for several blocks of a file, a little out of order, with gaps around a minute long. */
export const clicks = Array.from({ length: 900 }, (_, n) => ({
  user: ['ann', 'bob', 'cy', 'ann', 'di'][((n * n) % 11) % 5],
  page: n % 3 === 0 ? '/cart' : '/home',
  time: 10_000 + n * 15_000 - (n % 4 === 3 ? 17_000 : 0),
}));
const jsonLines = clicks.map((click) => `${JSON.stringify(click)}\n`).join('');
const text = 'To be, or not to be\n42\n';
export const lines = clicks.map(({ user, time }, n) => (n % 2 === 0 ? `${user} ${time}` : `${n}`));

/** The folder that samples run in. Files named `.gz` are packed. */
export const FILES = {
  'book.txt': text,
  'in.txt': `${lines.join('\n')}\n`,
  'clicks.jsonl': jsonLines,
  'clicks/monday.jsonl': jsonLines,
  'logs/monday.jsonl': `${jsonLines}{oops\n`,
  'orders/monday.csv.gz': 'shop,cents\nnorth,250\nsouth,oops\n',
  'prices.csv': 'item,price\ntea,3\n',
  'job.ts': `
    import { defineJob } from 'millrace';
    export const job = defineJob(import.meta.url, (env, params: { input?: string }) =>
      env.readLines(params.input ?? 'book.txt').map((line) => line.length));`,
};

export const RUN_INPUTS = { clicks };

const timed = (record) => `env.fromElements(${record}).assignTimestamps((record) => record.time)`;
const clickStream = `env.readJsonLines<{ user: string; page: string; time: number }>('clicks.jsonl')
  .assignTimestamps((click) => click.time)`;
const order = `{ id: 1, item: 'tea', city: 'beijing', time: 1000 }`;

/** A sample gets the line of each name that it uses and does not declare. */
export const GIVEN = {
  outputTag: `import { outputTag } from 'millrace';`,
  BadRecord: `import type { BadRecord } from 'millrace';`,
  tumbling: `import { tumbling } from 'millrace';`,
  untilEnd: `import { untilEnd } from 'millrace';`,
  job: `import { job } from './job.js';`,
  billing: `import { billing } from './billing.js';`,
  params: `const params = { input: 'book.txt' };`,
  Click: `interface Click { user: string; page: string; time: number }`,
  costly: `const costly = (line: string) => line.toUpperCase();`,
  fetch: `const fetch: typeof globalThis.fetch = async () => new Response('made up');`,
  response: `const response = new (await import('node:events')).EventEmitter();`,
  readFrom: `async function* readFrom(offset: number) {
    for (; offset < 900; offset++) yield { offset };
  }`,
};

/** The same for streams, which make the sample the body of a build function. */
export const GIVEN_STREAMS = {
  lines: `const lines = env.readLines('in.txt');`,
  urls: `const urls = env.fromElements('https://example.invalid/');`,
  events: `const events = ${clickStream};`,
  totals: `const totals = env.fromElements({ key: 'tea', value: 3 });`,
  clicksByUser: `const clicksByUser = ${clickStream}.keyBy((click) => click.user);`,
  purchasesByUser: `const purchasesByUser =
    ${timed(`{ user: 'ann', amount: 5, time: 3_000_000 }`)}.keyBy((purchase) => purchase.user);`,
  orderStream: `const orderStream = ${timed(order)};`,
  paymentStream: `const paymentStream = ${timed('{ orderId: 1, sum: 3, time: 2000 }')};`,
};
