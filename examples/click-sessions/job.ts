// Reads click history and then a live feed, makes sessions, sets bots aside by a rule that changes
// while it runs, and credits each purchase to the sessions of the hour before. demo.ts runs it.
import { defineJob, outputTag, session } from 'millrace';

export type Click = { user: string; time: number };
export type Purchase = { user: string; time: number; amount: number };
export type Rule = { maxClicks: number };
type Visit = { user: string; start: number; clicks: number };

export const MINUTE = 60_000;
const GAP = 30 * MINUTE;
const FIRST_MAX_CLICKS = 50;

export const clickSessions = defineJob(import.meta.url, (env, params: { history: string }) => {
  const live = <T>(name: string) => env.fromInput<T>(name, { bounded: false });
  const timing = { outOfOrdernessMs: MINUTE };
  const bots = outputTag<Visit>('bots');

  const visits = env
    .readCsv(params.history)
    .map((row): Click => ({ user: row.user, time: Number(row.time) }))
    .inOrder()
    .concat(live<Click>('clicks'))
    .assignTimestamps((click) => click.time, timing)
    .keyBy((click) => click.user)
    .window(session(GAP))
    .count()
    .connect(live<Rule>('rules').broadcast())
    .process<Visit>({
      processLeft({ key: user, start, value: clicks }, ctx) {
        const rules = ctx.broadcastState<string, number>('rules');
        const visit = { user, start, clicks };
        if (clicks > (rules.get('maxClicks') ?? FIRST_MAX_CLICKS)) ctx.emitTo(bots, visit);
        else ctx.emit(visit);
      },
      processRight(rule, ctx) {
        ctx.broadcastState<string, number>('rules').set('maxClicks', rule.maxClicks);
        ctx.counter('rulesApplied').add();
      },
    });

  const purchases = live<Purchase>('purchases')
    .assignTimestamps((purchase) => purchase.time, timing)
    .keyBy((purchase) => purchase.user);

  // A session's timestamp is its last millisecond, which is GAP - 1 after its last click.
  const hourAfterLastClick = { lowerMs: 1 - GAP, upperMs: 1 - GAP + 60 * MINUTE };
  return visits
    .keyBy((visit) => visit.user)
    .intervalJoin(purchases, hourAfterLastClick, (visit, { amount }) => ({ ...visit, amount }))
    .union(visits.sideOutput(bots).map((visit) => ({ ...visit, bot: true })));
});
