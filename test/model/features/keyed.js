import { consume, eventOf, groupsOf, keyOf, read, recordOf, totalOf } from '../events.js';

const HOUR = { ttlMs: 3_600_000 };
/** An event timer for this time fires at the end of the input. */
export const AT_END = Number.MAX_SAFE_INTEGER;

const byKey = ({ k }) => k;
const lastOfBucket = (ts, sizeMs) => (Math.floor(ts / sizeMs) + 1) * sizeMs - 1;

/** Each key's running totals. Without an order, only those of a count are known. */
function runningTotals({ events }, { counts }) {
  const totals = groupsOf(events, byKey).flatMap((group) => {
    let total = 0;
    return group.map(({ k, v }) => eventOf(k, 0, (total += counts ? 1 : v)));
  });
  return { events: totals };
}

const running = {
  choose: ({ pick }, [{ ordered }]) => ({ counts: !ordered, variant: pick([0, 1, 2]) }),
  model: ([stream], node) => runningTotals(stream, node),
};

export const keyed = {
  rolling: {
    ...running,
    choose: (random, [stream]) => ({ ...running.choose(random, [stream]), from: stream.width }),
    build([stream], { counts, variant, from }, { sized, tick }) {
      const amounts = stream.map((record) => {
        const { k, v } = tick(consume(record));
        return { k, v: counts ? 1 : v };
      });
      const keys = sized(amounts, from).keyBy(byKey);
      const totals = variant ? keys.sum('v') : keys.reduce(({ k, v }, b) => ({ k, v: v + b.v }));
      return sized(sized(totals).map((total) => recordOf(eventOf(total.k, 0, consume(total).v))));
    },
  },
  keyedState: {
    ...running,
    build([stream], { counts, variant }, { sized, tick }) {
      const total = (record, ctx) => {
        const state = ctx.valueState('total', variant ? HOUR : undefined);
        const kept = state.get() ?? { k: ctx.key, t: 0, v: 0 };
        kept.v = eventOf(0, 0, kept.v + (counts ? 1 : tick(read(record)).v)).v;
        state.set(kept);
        return kept;
      };
      const keys = stream.keyBy(keyOf);
      return sized(variant > 1 ? keys.flatMap((...given) => [total(...given)]) : keys.map(total));
    },
  },
  eventTimers: {
    weight: 6,
    choose: ({ pick }, [{ time }]) => time === 'punctual' && { sizeMs: pick([50, 300, 2000]) },
    model: ([{ events }], { sizeMs }) => ({
      events: groupsOf(events, ({ k, ts }) => `${k} ${lastOfBucket(ts, sizeMs)}`).map((group) => {
        const ts = lastOfBucket(group[0].ts, sizeMs);
        return { ...eventOf(group[0].k, ts, totalOf(group)), ts };
      }),
      time: 'punctual',
    }),
    build: ([stream], { sizeMs }, { sized, tick }) =>
      sized(
        stream.keyBy(keyOf).process({
          process(record, ctx) {
            const totals = ctx.mapState('totals', HOUR);
            const time = lastOfBucket(ctx.timestamp, sizeMs);
            totals.set(time, (totals.get(time) ?? 0) + tick(consume(record)).v);
            ctx.eventTimers.register(time);
          },
          onTimer(time, ctx) {
            const totals = ctx.mapState('totals');
            ctx.emit(tick(recordOf(eventOf(ctx.key, time, totals.get(time)))));
            totals.delete(time);
          },
        }),
      ),
  },
  clockTimers: {
    model: ([{ events }]) => ({ events }),
    build: ([stream], _, { sized, tick }) =>
      sized(
        stream.keyBy(keyOf).process({
          process(record, ctx) {
            ctx.listState('waiting', HOUR).add(tick(record));
            ctx.clockTimers.register(Date.now() + (read(record).v % 8));
            ctx.eventTimers.register(AT_END);
          },
          onTimer(_time, ctx) {
            const waiting = ctx.listState('waiting');
            for (const record of waiting) ctx.emit(record);
            waiting.clear();
          },
        }),
      ),
  },
};
