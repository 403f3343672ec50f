// Rolling aggregates, state and timers.
import type { DataStream, KeyedStream } from 'millrace';
import type { Feature, Features } from '../feature.js';
import { digest, each, mix, readings, serial, stamped, type Reading } from '../readings.js';

type Keyed = KeyedStream<Reading, string>;
const device = (r: Reading) => r.device;
const addLevels = (total: Reading, r: Reading) => ({ ...total, level: total.level + r.level });
/** The number of these keys grows with the input. */
export const batch = (r: Reading): number => r.seq >> 2;

const rolling = (apply: (keyed: Keyed) => DataStream<Reading>, step: typeof addLevels) =>
  ({
    build: (env, n) => apply(serial(env, n).keyBy(device)).map(digest),
    loop(n, emit) {
      const totals = new Map<string, Reading>();
      each(n, (r) => {
        const before = totals.get(r.device);
        const total = before ? step(before, r) : r;
        totals.set(r.device, total);
        emit(digest(total));
      });
    },
  }) satisfies Feature;

/** By hand, a total is changed in place. */
const folding = (fold: (a: number, b: number) => number) => (total: Reading, r: Reading) => {
  total.level = fold(total.level, r.level);
  return total;
};

export function entry<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

export function increase<K>(counts: Map<K, number>, key: K, amount = 1): number {
  const count = (counts.get(key) ?? 0) + amount;
  counts.set(key, count);
  return count;
}

const counting = (keyOf: (r: Reading) => string | number, ttlMs?: number): Feature => ({
  build: (env, n) =>
    readings(env, n)
      .keyBy(keyOf)
      .process((_, ctx) => {
        const state = ctx.valueState<number>('count', { ttlMs });
        const count = (state.get() ?? 0) + 1;
        state.set(count);
        ctx.emit(count);
      }),
  loop(n, emit) {
    const counts = new Map<unknown, number>();
    each(n, (r) => emit(increase(counts, keyOf(r))));
  },
});

const countingSites = (keyOf: (r: Reading) => string | number): Feature => ({
  build: (env, n) =>
    readings(env, n)
      .keyBy(keyOf)
      .process((r, ctx) => {
        const sites = ctx.mapState<string, number>('sites');
        const count = (sites.get(r.site) ?? 0) + 1;
        sites.set(r.site, count);
        ctx.emit(count);
      }),
  loop(n, emit) {
    const sites = new Map<unknown, Map<string, number>>();
    each(n, (r) =>
      emit(
        increase(
          entry(sites, keyOf(r), () => new Map()),
          r.site,
        ),
      ),
    );
  },
});

export const keyed: Features = {
  reduce: rolling((stream) => stream.reduce(addLevels), addLevels),
  sum: rolling(
    (stream) => stream.sum('level'),
    folding((a, b) => a + b),
  ),
  min: rolling((stream) => stream.min('level'), folding(Math.min)),
  max: rolling((stream) => stream.max('level'), folding(Math.max)),
  minBy: rolling(
    (stream) => stream.minBy('level'),
    (a, b) => (b.level < a.level ? b : a),
  ),
  maxBy: rolling(
    (stream) => stream.maxBy('level'),
    (a, b) => (b.level > a.level ? b : a),
  ),
  valueState: counting(device),
  'valueState/ttl': counting(batch, 600_000),
  'valueState/checkpoints': {
    ...counting(batch),
    options: (_, dir) => ({ checkpoint: { dir, intervalMs: 100 } }),
  },
  mapState: countingSites(device),
  'mapState/many-keys': countingSites(batch),
  listState: {
    build: (env, n) =>
      readings(env, n)
        .keyBy(device)
        .process((r, ctx) => {
          const list = ctx.listState<Reading>('recent');
          list.add(r);
          ctx.emit(list.length);
          if (list.length === 20) list.clear();
        }),
    loop(n, emit) {
      const lists = new Map<string, Reading[]>();
      each(n, (r) => {
        const length = entry(lists, r.device, () => []).push(r);
        emit(length);
        if (length === 20) lists.delete(r.device);
      });
    },
  },
  eventTimers: {
    twin: 'state/process',
    build: (env, n) =>
      stamped(env, n)
        .keyBy((r) => r.seq)
        .process<number>({
          process: (r, ctx) => ctx.eventTimers.register(r.at + 30_000),
          onTimer: (time, ctx) => ctx.emit(mix(ctx.key, time)),
        }),
    loop(n, emit) {
      const timers: [key: number, time: number][] = [];
      each(n, (r) => timers.push([r.seq, r.at + 30_000]));
      for (const [key, time] of timers.sort((a, b) => a[1] - b[1])) emit(mix(key, time));
    },
  },
};
