import { tumbling, type Environment } from 'millrace';
import type { Features } from '../feature.js';
import { each, mix, readings, stamped, type Reading } from '../readings.js';
import { entry, increase } from './keyed.js';

const WINDOW_MS = 10_000;
const NEAR_MS = 2000;
const RULES = 1009;
const isLeft = (r: Reading) => r.seq % 2 === 0;
const pair = (left: Reading, right: Reading) => mix(left.seq, right.seq);

function halves(env: Environment, records: number) {
  const all = stamped(env, records);
  return [true, false].map((left) => all.filter((r) => isLeft(r) === left).keyBy((r) => r.device));
}

function eachGroup(
  n: number,
  windowMs: number,
  visit: (lefts: Reading[], rights: Reading[]) => void,
) {
  const windows = new Map<number, Map<string, Reading[][]>>();
  each(n, (r) => {
    const groups = entry(windows, Math.floor(r.at / windowMs), () => new Map());
    entry(groups, r.device, (): Reading[][] => [[], []])[r.seq % 2].push(r);
  });
  for (const groups of windows.values()) groups.forEach(([lefts, rights]) => visit(lefts, rights));
}

export const join: Features = {
  window: {
    twin: 'state/window-join',
    build(env, n) {
      const [left, right] = halves(env, n);
      return left.join(right, tumbling(WINDOW_MS), pair);
    },
    loop: (n, emit) =>
      eachGroup(n, WINDOW_MS, (lefts, rights) => {
        for (const left of lefts) for (const right of rights) emit(pair(left, right));
      }),
  },
  coGroup: {
    build(env, n) {
      const [left, right] = halves(env, n);
      return left.coGroup(right, tumbling(WINDOW_MS), (a, b, ctx) =>
        ctx.emit(mix(a.length, b.length)),
      );
    },
    loop: (n, emit) => eachGroup(n, WINDOW_MS, (a, b) => emit(mix(a.length, b.length))),
  },
  interval: {
    twin: 'state/interval-join',
    build(env, n) {
      const [left, right] = halves(env, n);
      return left.intervalJoin(right, { lowerMs: -NEAR_MS, upperMs: NEAR_MS }, pair);
    },
    loop(n, emit) {
      const recent = new Map<string, Reading[]>();
      each(n, (r) => {
        const list = entry(recent, r.device, () => []);
        while (list.length > 0 && list[0].at < r.at - 2 * NEAR_MS) list.shift();
        for (const other of list) {
          if (isLeft(other) === isLeft(r) || Math.abs(other.at - r.at) > NEAR_MS) continue;
          emit(isLeft(r) ? pair(r, other) : pair(other, r));
        }
        list.push(r);
      });
    },
  },
  connect: {
    build(env, n) {
      const [left, right] = halves(env, n);
      const counts = new Map<string, number>();
      return left.connect(right).process<number>({
        processLeft: (_, ctx) => ctx.emit(increase(counts, ctx.key)),
        processRight: (_, ctx) => ctx.emit(increase(counts, ctx.key)),
      });
    },
    loop(n, emit) {
      const counts = new Map<string, number>();
      each(n, (r) => emit(increase(counts, r.device)));
    },
  },
  broadcast: {
    twin: 'state/broadcast',
    build: (env, n) =>
      readings(env, n)
        .connect(env.fromSequence(0, RULES - 1).broadcast())
        .process<number>({
          processLeft: (r, ctx) =>
            ctx.emit(ctx.broadcastState<number, number>('rules').get(r.level)!),
          processRight: (level, ctx) => void ctx.broadcastState('rules').set(level, mix(level, 4)),
        }),
    loop(n, emit) {
      const rules = new Map(Array.from({ length: RULES }, (_, level) => [level, mix(level, 4)]));
      each(n, (r) => emit(rules.get(r.level)!));
    },
  },
};
