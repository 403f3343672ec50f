// node jobs.js NAME OUT INPUT...: jobs of several stages, with default options.
import { defineJob, isMain, tumbling, untilEnd, type Environment } from 'millrace';
import * as logic from './logic.js';

type Build = (env: Environment, out: string, ...inputs: string[]) => void;
type Summary = ReturnType<typeof logic.summarise>;

const builds: Record<string, Build> = {
  orders(env, out, orders, customers) {
    env
      .readJsonLines<logic.Order>(orders)
      .map(logic.summarise)
      .keyBy((order) => order.id)
      .filter((_, ctx) => {
        const seen = ctx.valueState<boolean>('seen');
        if (seen.get()) return false;
        seen.set(true);
        return true;
      })
      .connect(env.readJsonLines<logic.Customer>(customers).broadcast())
      .process<{ group: string; cents: number }>({
        processLeft({ customer, month, cents }: Summary, ctx) {
          ctx.emit({ group: `${ctx.broadcastState('regions').get(customer)} ${month}`, cents });
        },
        processRight: ({ id, region }, ctx) => void ctx.broadcastState('regions').set(id, region),
      })
      .keyBy(({ group }) => group)
      .window(untilEnd())
      .sum('cents')
      .writeJsonLines(`${out}/totals.jsonl`);
  },

  'fan-out'(env, out, requests) {
    const hits = env.readJsonLines<logic.Request>(requests).map(logic.enrich);
    hits.writeJsonLines(`${out}/hits.jsonl`);
    hits
      .filter(({ status }) => status >= 500)
      .map(logic.failureLine)
      .writeLines(`${out}/failures.txt`);
    hits
      .keyBy(({ source }) => source)
      .window(untilEnd())
      .count()
      .writeJsonLines(`${out}/sources.jsonl`);
  },

  leaders(env, out, events) {
    env
      .readCsv<logic.Row>(events)
      .assignTimestamps((row) => Number(row.ts))
      .keyBy((row) => row.user)
      .window(tumbling(logic.PERIOD_MS))
      .sum((row) => Number(row.amount))
      .keyBy(({ start }) => start)
      .window(tumbling(logic.PERIOD_MS))
      .process((totals, ctx) => totals.sort(logic.greatestFirst).slice(0, 10).forEach(ctx.emit))
      .writeJsonLines(`${out}/leaders.jsonl`);
  },

  phrases(env, out, text) {
    env
      .readLines(text)
      .flatMap(logic.pairsOf)
      .keyBy((pair) => pair)
      .window(untilEnd())
      .count()
      .keyBy(({ key }) => logic.firstOf(key))
      .window(untilEnd())
      .reduce((a, b) => (logic.greatestFirst(a, b) < 0 ? a : b))
      .writeJsonLines(`${out}/phrases.jsonl`);
  },
};

const job = defineJob(import.meta.url, (env, [name, out, ...inputs]: string[]) =>
  builds[name](env, out, ...inputs),
);

if (isMain(import.meta.url)) await job.execute(process.argv.slice(2));
