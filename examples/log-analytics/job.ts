// Totals per URL, and the top 20, from a folder of gzipped JSON Lines logs.
//   npx jiti examples/log-analytics/make-logs.ts logs
//   npx millrace run examples/log-analytics/job.ts input=logs totals=totals.csv top=top.csv
import { defineJob, untilEnd } from 'millrace';

export interface LogEntry {
  request: string;
  status: number;
  bytes: number;
}

type Totals = { hits: number; errors: number; bytes: number };
type Row = { url: string } & Totals;
type Params = { input: string; totals: string; top: string };

/** The costly step: `GET /a/../b?c=1 HTTP/1.1` is a hit on `/b`. */
function parse({ request, status, bytes }: LogEntry): Row {
  const { pathname } = new URL(request.split(' ')[1], 'http://localhost');
  return { url: pathname, hits: 1, errors: status >= 500 ? 1 : 0, bytes };
}

function add(totals: Totals, more: Totals): Totals {
  totals.hits += more.hits;
  totals.errors += more.errors;
  totals.bytes += more.bytes;
  return totals;
}

const busiestFirst = (a: Row, b: Row) => b.hits - a.hits || (a.url < b.url ? -1 : 1);

export const logAnalytics = defineJob(import.meta.url, (env, params: Params) => {
  const rows = env
    .readJsonLines<LogEntry>(params.input)
    .map(parse)
    .keyBy((hit) => hit.url)
    .window(untilEnd())
    .aggregate({
      create: (): Totals => ({ hits: 0, errors: 0, bytes: 0 }),
      add,
      merge: add,
      result: (totals) => totals,
      // Each reader adds up its own share first, so the busiest URL does not pin one core.
      combine: true,
    })
    .map(({ key, value }) => ({ url: key, ...value }));
  rows.writeCsv(params.totals);

  rows
    .windowAll(untilEnd())
    .aggregate({
      create: (): Row[] => [],
      add: (top, row) => [...top, row].sort(busiestFirst).slice(0, 20),
    })
    .flatMap(({ value }) => value)
    .writeCsv(params.top);
});
