import { availableParallelism } from 'node:os';
import { outputTag, type DataStream } from 'millrace';
import type { Feature, Features } from '../feature.js';
import { digest, each, mix, reading, readings, stamped, type Reading } from '../readings.js';
import { digestAll } from './sources.js';

const faulty = outputTag<Reading>('faulty');
const raised = (r: Reading): Reading => ({ ...r, level: r.level + 1 });
const parts = (r: Reading) => [r.seq, r.level, r.site.length];
const lookUp = async (r: Reading) => digest(r);

/** For what passes every record on `copies` times. */
const passing = (through: (stream: DataStream<Reading>) => DataStream<Reading>, copies = 1) =>
  ({
    build: (env, n) => through(readings(env, n)).map(digest),
    loop(n, emit) {
      for (let copy = 0; copy < copies; copy++) digestAll(n, emit);
    },
  }) satisfies Feature;

const mapAsync = (options: { ordered?: boolean; timeoutMs?: number }): Feature => ({
  usual: 50_000,
  build: (env, n) => readings(env, n).mapAsync(lookUp, options),
  async loop(n, emit) {
    for (let seq = 0; seq < n; seq++) emit(await lookUp(reading(seq)));
  },
});

export const operator: Features = {
  map: {
    build: (env, n) => readings(env, n).map(raised).map(digest),
    loop: (n, emit) => each(n, (r) => emit(digest(raised(r)))),
  },
  filter: {
    build: (env, n) =>
      readings(env, n)
        .filter((r) => r.ok)
        .map(digest),
    loop: (n, emit) => each(n, (r) => r.ok && emit(digest(r))),
  },
  flatMap: {
    build: (env, n) => readings(env, n).flatMap(parts),
    loop: (n, emit) => each(n, (r) => parts(r).forEach(emit)),
  },
  'process/sideOutput': passing((stream) => {
    const good = stream.process<Reading>((r, ctx) => (r.ok ? ctx.emit(r) : ctx.emitTo(faulty, r)));
    return good.union(good.sideOutput(faulty));
  }),
  mapAsync: mapAsync({}),
  'mapAsync/unordered': mapAsync({ ordered: false }),
  'mapAsync/timeout': mapAsync({ timeoutMs: 60_000 }),
  union: passing((stream) => stream.union(stream), 2),
  concat: {
    build: (env, n) =>
      readings(env, n / 2)
        .concat(readings(env, n / 2))
        .map(digest),
    loop: (n, emit) => [n / 2, n / 2].forEach((half) => digestAll(half, emit)),
  },
  take: {
    build: (env, n) =>
      readings(env, n * 2)
        .setParallelism(1)
        .take(n)
        .map(digest),
    loop: digestAll,
  },
  assignTimestamps: {
    build: (env, n) => stamped(env, n).process((r, ctx) => ctx.emit(mix(r.seq, ctx.timestamp!))),
    loop: (n, emit) => each(n, (r) => emit(mix(r.seq, r.at))),
  },
};

const routes: Record<string, (stream: DataStream<Reading>) => DataStream<Reading>> = {
  forward: (stream) => stream.disableChaining().forward(),
  rebalance: (stream) => stream.rebalance(),
  rescale: (stream) => stream.rescale(),
  shuffle: (stream) => stream.shuffle(),
  global: (stream) => stream.global(),
  broadcast: (stream) => stream.broadcast(),
  keyBy: (stream) => stream.keyBy((r) => r.device),
  custom: (stream) => stream.partitionCustom((r, count) => r.level % count),
};

export const strategy: Features = {
  ...Object.fromEntries(
    Object.entries(routes).map(([name, route]) => {
      const copies = name === 'broadcast' ? availableParallelism() : 1;
      return [name, { ...passing(route, copies), twin: `strategies/${name}/event` }];
    }),
  ),
  'keyBy/compound': passing((stream) => stream.keyBy((r) => [r.site, r.level])),
  balance: passing((stream) => stream.balance()),
  inOrder: passing((stream) => stream.inOrder()),
};
