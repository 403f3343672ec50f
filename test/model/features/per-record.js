import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { outputTag } from 'millrace';
import { consume, eventOf, JITTER_MS, KEYS, read, recordOf } from '../events.js';

const SIDE = outputTag('side');

export const changed = ({ k, t, v }) => eventOf((k + v) % KEYS, t, v * 31 + 7);
const isKept = ({ v }) => v % 4 !== 0;
const spread = (event) => [event, changed(event)].slice(event.v % 3);

/** The model of a step that turns each event into `results(event)`, which keep its time. */
export function eachEvent(stream, { width }, results) {
  return {
    ...stream,
    events: stream.events.flatMap((event) => results(event).map((out) => ({ ...event, ...out }))),
    width,
    ordered: stream.ordered && width === 1,
    rising: false,
  };
}

const step = (results, build, more) => ({
  routed: true,
  endless: true,
  model: ([stream], node) => eachEvent(stream, node, results),
  build: ([stream], node, tools) => tools.sized(build(stream, node, tools)),
  ...more,
});

/** Not registered, so it can go only to a chained step. */
class Parcel {
  constructor(event) {
    Object.assign(this, event);
  }
}

export const perRecord = {
  map: step(
    (event) => [changed(event)],
    (stream, _, { tick }) => stream.map((record) => tick(recordOf(changed(consume(record))))),
  ),
  filter: step(
    (event) => (isKept(event) ? [event] : []),
    (stream, _, { tick }) => stream.filter((record) => tick(isKept(read(record)))),
  ),
  flatMap: step(
    spread,
    (stream, { lazy }, { tick }) =>
      stream.flatMap((record) => {
        const results = tick(spread(consume(record)).map(recordOf));
        return lazy ? results.values() : results;
      }),
    { choose: ({ next }) => ({ lazy: next() < 0.5 }) },
  ),
  'one instance twice': step(
    (event) => [event, event],
    (stream, _, { sized, tick }) =>
      sized(stream.flatMap((record) => Array(2).fill(new Parcel(consume(record))))).map((parcel) =>
        tick(recordOf(consume(parcel))),
      ),
    { weight: 1, choose: (_, __, { chained }) => chained && {} },
  ),
  mapAsync: step(
    undefined,
    (stream, { concurrency, ordered }, { tick }) =>
      stream.mapAsync(
        async (record, ctx) => {
          const { v } = tick(read(record));
          if (v % 3 > 0) await (v % 64 === 1 ? sleep(1) : setImmediate());
          if (v % 11 === 0 && ctx.attempt === 1) throw new Error('Try again.');
          return recordOf(changed(consume(record)));
        },
        { concurrency, ordered, retries: 1 },
      ),
    {
      weight: 6,
      choose: ({ pick, next }) => ({ concurrency: pick([1, 4, 16]), ordered: next() < 0.7 }),
      model: ([stream], node) => ({
        ...eachEvent(stream, node, (event) => [changed(event)]),
        ...(!node.ordered && { ordered: false, orderable: false }),
      }),
    },
  ),
  sideOutput: {
    routed: true,
    endless: true,
    model: ([stream], node) => [
      eachEvent(stream, node, (event) => (isKept(event) ? [event] : [])),
      eachEvent(stream, node, (event) => (event.v % 3 > 0 ? [event] : [])),
    ],
    build([stream], _, { sized, tick }) {
      const main = stream.process((record, ctx) => {
        const event = tick(read(record));
        if (event.v % 3 > 0) ctx.emitTo(SIDE, record);
        if (isKept(event)) ctx.emit(record);
      });
      return [sized(main), main.sideOutput(SIDE)];
    },
  },
  assignTimestamps: {
    weight: 12,
    choose({ pick }, [{ ordered, rising, width, time }]) {
      if (time) return undefined;
      // Where the order is exact, so is which records are late.
      const lags = ordered ? [0, JITTER_MS / 2, JITTER_MS] : rising ? [JITTER_MS, 500] : [];
      return { width, lagMs: pick([undefined, ...lags, ...lags]) };
    },
    model([stream], { lagMs = Infinity }) {
      let watermark = -Infinity;
      const events = stream.events.map((event) => {
        const stamp = watermark;
        if (stream.ordered) watermark = Math.max(watermark, event.t - lagMs - 1);
        return { ...event, ts: event.t, stamp };
      });
      const time = events.some(({ ts, stamp }) => ts <= stamp) ? 'late' : 'punctual';
      return { ...stream, events, time };
    },
    build: ([stream], { lagMs }, { tick }) =>
      stream.assignTimestamps((record) => tick(read(record).t), { outOfOrdernessMs: lagMs }),
  },
};
