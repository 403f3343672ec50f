import {
  session,
  sliding,
  tumbling,
  untilEnd,
  type DataStream,
  type WindowedStream,
} from 'millrace';
import type { Feature, Features } from '../feature.js';
import { each, mix, readings, serial, stamped, type Reading } from '../readings.js';
import { batch, entry, increase } from './keyed.js';

const MINUTE = 60_000;
const device = (r: Reading) => r.device;
const level = (r: Reading) => r.level;
const sum = (a: number, b: number) => a + b;
const values = <T extends { value: number }>(results: DataStream<T>) =>
  results.map(({ value }) => mix(value, 3));

/** Folds the levels of each key in each window, and closes windows at the end. */
const folding =
  (fold: typeof sum, panes = 1, keyOf = device, valueOf = level): Feature['loop'] =>
  (n, emit) => {
    const windows = new Map<number, Map<string, number>>();
    each(n, (r) => {
      for (let pane = 0; pane < panes; pane++) {
        const totals = entry(windows, Math.floor(r.at / MINUTE) - pane, () => new Map());
        const total = totals.get(keyOf(r));
        totals.set(keyOf(r), total === undefined ? valueOf(r) : fold(total, valueOf(r)));
      }
    });
    for (const totals of windows.values()) totals.forEach((total) => emit(mix(total, 3)));
  };

const perMinute = (
  apply: (windowed: WindowedStream<Reading, string>) => DataStream<number>,
  loop = folding(sum),
): Feature => ({
  build: (env, n) => apply(stamped(env, n).keyBy(device).window(tumbling(MINUTE))),
  loop,
});

const levels = (results: DataStream<Reading>) => results.map((r) => mix(r.level, 3));

const counted = (size: number, slide: number): Feature => ({
  build: (env, n) => values(serial(env, n).keyBy(device).countWindow(size, slide).sum('level')),
  loop(n, emit) {
    const seen = new Map<string, number[]>();
    each(n, (r) => {
      const list = entry(seen, r.device, () => []);
      if (list.push(r.level) % slide === 0) emit(mix(list.slice(-size).reduce(sum), 3));
    });
  },
});

export const window: Features = {
  'tumbling/sum': { ...perMinute((w) => values(w.sum('level'))), twin: 'state/tumbling' },
  'tumbling/count': perMinute(
    (w) => values(w.count()),
    folding(sum, 1, device, () => 1),
  ),
  'tumbling/min': perMinute((w) => values(w.min('level')), folding(Math.min)),
  'tumbling/maxBy': perMinute((w) => levels(w.maxBy('level')), folding(Math.max)),
  'tumbling/reduce': perMinute((w) =>
    levels(w.reduce((a, b) => ({ ...a, level: a.level + b.level }))),
  ),
  'tumbling/aggregate': perMinute((w) =>
    values(
      w.aggregate({
        create: () => 0,
        add: (total, r) => total + r.level,
        merge: sum,
        result: (total) => total,
      }),
    ),
  ),
  'tumbling/process': perMinute((w) =>
    w.process((all, ctx) => ctx.emit(mix(all.map(level).reduce(sum), 3))),
  ),
  sliding: {
    twin: 'state/sliding',
    build: (env, n) =>
      values(
        stamped(env, n)
          .keyBy(device)
          .window(sliding(5 * MINUTE, MINUTE))
          .sum('level'),
      ),
    loop: folding(sum, 5),
  },
  session: {
    twin: 'state/sessions',
    build: (env, n) => values(stamped(env, n).keyBy(device).window(session(MINUTE)).count()),
    loop(n, emit) {
      const times = new Map<string, number[]>();
      each(n, (r) => entry(times, r.device, () => []).push(r.at));
      for (const list of times.values()) {
        let first = 0;
        list
          .sort((a, b) => a - b)
          .forEach((at, index) => {
            if (list[index + 1] - at <= MINUTE) return;
            emit(mix(index + 1 - first, 3));
            first = index + 1;
          });
      }
    },
  },
  untilEnd: {
    build: (env, n) => values(readings(env, n).keyBy(batch).window(untilEnd()).sum('level')),
    loop(n, emit) {
      const totals = new Map<number, number>();
      each(n, (r) => increase(totals, batch(r), r.level));
      totals.forEach((total) => emit(mix(total, 3)));
    },
  },
  windowAll: {
    build: (env, n) => values(stamped(env, n).windowAll(tumbling(MINUTE)).sum('level')),
    loop: folding(sum, 1, () => ''),
  },
  countWindow: counted(10, 10),
  'countWindow/sliding': counted(100, 5),
};
