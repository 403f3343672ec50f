import { consume, eventOf, groupsOf, keyOf, read, recordOf, totalOf } from '../events.js';
import { AT_END } from './keyed.js';
import { eachEvent } from './per-record.js';
import { wholeStream } from './whole-stream.js';
import { chooseWindow, lateOption, modelWindows, windowOf, withLate } from './windows.js';

const paired = (left, right) => left * 3 + right;
const isLeft = ({ side }) => side === 0;
const isRight = ({ side }) => side === 1;

const bothSides = (streams) =>
  streams.flatMap(({ events }, side) => events.map((event) => ({ ...event, side })));

const pairedTotals = (events) =>
  paired(totalOf(events.filter(isLeft)), totalOf(events.filter(isRight)));

const windowRecord = (ctx, { kind }, value) =>
  recordOf(eventOf(ctx.key, kind === 'untilEnd' ? 0 : ctx.window.end - 1, value));

/** Adds to each main event the total of the broadcast events with its key. `use` reads that total. */
export function lookUp(use) {
  return {
    inputs: 2,
    endless: true,
    choose: ({ next }, [{ orderable }]) => ({ keyed: !orderable || next() < 0.3 }),
    model: ([main, table], node) => ({
      ...eachEvent(main, node, ({ k, t, v }) => [
        eventOf(k, t, v + totalOf(table.events.filter((row) => row.k === k))),
      ]),
      orderable: false,
    }),
    build: ([main, table], { keyed }, { sized, tick }) =>
      sized(
        (keyed ? main.keyBy(keyOf) : main).connect(table.broadcast()).process({
          processLeft(record, ctx) {
            const { k, t, v } = tick(consume(record));
            ctx.emit(recordOf(eventOf(k, t, v + use(ctx.broadcastState('rows').get(k)))));
          },
          processRight(record, ctx) {
            const { k, v } = tick(consume(record));
            const rows = ctx.broadcastState('rows');
            if (rows.has(k)) rows.get(k).total += v;
            else rows.set(k, { total: v });
          },
        }),
      ),
  };
}

const inTable = lookUp((row) => row?.total ?? 0);
const { take } = wholeStream;

export const joins = {
  join: {
    inputs: 2,
    weight: 6,
    choose: chooseWindow,
    model: (streams, node) =>
      modelWindows(bothSides(streams), node, (held) => {
        const rights = held.filter(isRight);
        return held.filter(isLeft).flatMap(({ v }) => rights.map((right) => paired(v, right.v)));
      }),
    build([left, right], node, { sized, tick }) {
      const pair = (a, b, ctx) => tick(windowRecord(ctx, node, paired(consume(a).v, consume(b).v)));
      const joined = left
        .keyBy(keyOf)
        .join(right.keyBy(keyOf), windowOf(node), pair, lateOption(node));
      return withLate(sized(joined), node);
    },
  },
  coGroup: {
    inputs: 2,
    choose: chooseWindow,
    model: (streams, node) =>
      modelWindows(bothSides(streams), node, (held) => [pairedTotals(held)]),
    build([left, right], node, { sized, tick }) {
      const emit = (lefts, rights, ctx) => {
        const value = paired(totalOf(lefts.map(consume)), totalOf(rights.map(consume)));
        ctx.emit(tick(windowRecord(ctx, node, value)));
      };
      const groups = left
        .keyBy(keyOf)
        .coGroup(right.keyBy(keyOf), windowOf(node), emit, lateOption(node));
      return withLate(sized(groups), node);
    },
  },
  intervalJoin: {
    inputs: 2,
    weight: 8,
    choose: ({ integer }, streams) =>
      streams.every(({ time }) => time) && { lowerMs: integer(-60, 0), upperMs: integer(0, 60) },
    model(streams, { lowerMs, upperMs }) {
      const inTime = bothSides(streams).filter(({ ts, stamp = -Infinity }) => ts >= stamp);
      const events = groupsOf(inTime, keyOf).flatMap((group) =>
        group
          .filter(isLeft)
          .flatMap((a) =>
            group
              .filter((b) => isRight(b) && b.ts - a.ts >= lowerMs && b.ts - a.ts <= upperMs)
              .map((b) => ({ ...eventOf(a.k, a.t, paired(a.v, b.v)), ts: Math.max(a.ts, b.ts) })),
          ),
      );
      return { events, time: streams.every(({ time }) => time === 'punctual') && 'punctual' };
    },
    build([left, right], { lowerMs, upperMs }, { sized, tick }) {
      const pair = (a, b) => {
        const { k, t, v } = tick(consume(a));
        return recordOf(eventOf(k, t, paired(v, consume(b).v)));
      };
      const [lefts, rights] = [left.keyBy(keyOf), right.keyBy(keyOf)];
      return sized(lefts.intervalJoin(rights, { lowerMs, upperMs }, pair, { late: 'drop' }));
    },
  },
  connect: {
    inputs: 2,
    model: (streams) => ({
      events: groupsOf(bothSides(streams), keyOf).map((group) =>
        eventOf(group[0].k, 0, pairedTotals(group)),
      ),
    }),
    build([left, right], _, { sized, tick }) {
      const add = (factor) => (record, ctx) => {
        const total = ctx.valueState('total');
        total.set((total.get() ?? 0) + factor * tick(read(record)).v);
        ctx.eventTimers.register(AT_END);
      };
      return sized(
        left
          .keyBy(keyOf)
          .connect(right.keyBy(keyOf))
          .process({
            processLeft: add(paired(1, 0)),
            processRight: add(paired(0, 1)),
            onTimer: (_time, ctx) =>
              ctx.emit(recordOf(eventOf(ctx.key, 0, ctx.valueState('total').get()))),
          }),
      );
    },
  },
  broadcastState: { ...inTable, weight: 6 },
  'broadcast of its own start': {
    endless: true,
    choose: (random, streams) => ({ start: take.choose(random, streams) }),
    model: ([main], node) => inTable.model([main, take.model([main], node.start)], node),
    build([main], node, tools) {
      const start = take.build([main], node.start, tools);
      return inTable.build([main, start], node, tools);
    },
  },
};
