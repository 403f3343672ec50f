import { outputTag, session, sliding, tumbling, untilEnd } from 'millrace';
import { range } from '../../support/jobs.js';
import { consume, eventOf, groupsOf, keyOf, read, recordOf, totalOf, valueOf } from '../events.js';

const LATE = outputTag('late');

/** Settings for a window that fits these streams, if the one drawn does. */
export function chooseWindow({ pick }, streams) {
  const times = streams.map(({ time }) => time);
  const isLate = times.includes('late');
  const timed = ['tumbling', 'tumbling', 'sliding', ...(isLate ? [] : ['session'])];
  const kind = times.every(Boolean) ? pick(['untilEnd', ...timed]) : 'untilEnd';
  const sizeMs = pick([30, 200, 1500]);
  const window = {
    kind,
    sizeMs,
    slideMs: kind === 'sliding' ? pick([sizeMs / 2, sizeMs * 2, (sizeMs / 10) * 3]) : sizeMs,
    gapMs: pick([15, 65, 405]),
    late: kind === 'untilEnd' ? 'fail' : pick(isLate ? ['drop', 'tag'] : ['fail', 'fail', 'tag']),
  };
  // Whether a record joins a session that it just touches depends on when the watermark comes.
  const stamps = new Set(streams.flatMap(({ events }) => events.map(({ ts }) => ts)));
  const touches = kind === 'session' && [...stamps].some((ts) => stamps.has(ts + window.gapMs));
  return touches ? undefined : window;
}

export const windowOf = ({ kind, sizeMs, slideMs, gapMs }) =>
  ({
    untilEnd: () => untilEnd(),
    tumbling: () => tumbling(sizeMs),
    sliding: () => sliding(sizeMs, slideMs),
    session: () => session(gapMs),
  })[kind]();

export const lateOption = ({ late }) => ({ late: late === 'tag' ? LATE : late });

/** The stream of a windowed step and, if it has one, that of its late records. */
export const withLate = (step, { late }, finish = (stream) => stream) =>
  late === 'tag' ? [finish(step), step.sideOutput(LATE)] : finish(step);

function sessionsOf(events, gapMs) {
  const sessions = [];
  for (const event of events.toSorted((a, b) => a.ts - b.ts)) {
    if (!(event.ts <= sessions.at(-1)?.end)) sessions.push({ k: event.k, events: [] });
    sessions.at(-1).events.push(event);
    sessions.at(-1).end = event.ts + gapMs;
  }
  return sessions;
}

/** Sorts events into `windows`, each `{ k, end, events }`, and `late` ones. */
function cut(events, { kind, sizeMs, slideMs, gapMs }) {
  const byKey = groupsOf(events, ({ k }) => k);
  if (kind === 'untilEnd') {
    return { windows: byKey.map((group) => ({ k: group[0].k, end: 1, events: group })), late: [] };
  }
  if (kind === 'session') {
    return { windows: byKey.flatMap((group) => sessionsOf(group, gapMs)), late: [] };
  }
  const late = [];
  const places = events.flatMap((event) => {
    const { ts, stamp = -Infinity } = event;
    const ends = [];
    for (let start = ts - (ts % slideMs); start + sizeMs > ts; start -= slideMs) {
      if (start + sizeMs - 1 > stamp) ends.push(start + sizeMs);
    }
    if (ends.length === 0 && ts <= stamp) late.push(event);
    return ends.map((end) => ({ end, event }));
  });
  const windows = groupsOf(places, ({ end, event }) => `${event.k} ${end}`).map((group) => ({
    k: group[0].event.k,
    end: group[0].end,
    events: group.map(({ event }) => event),
  }));
  return { windows, late };
}

/** The model of a windowed step, whose results for a window have the values `valuesOf(events)`. */
export function modelWindows(events, window, valuesOf) {
  const { windows, late } = cut(events, window);
  const results = windows
    .sort((a, b) => a.end - b.end)
    .flatMap(({ k, end, events: held }) =>
      valuesOf(held).map((value) => ({ ...eventOf(k, end - 1, value), ts: end - 1 })),
    );
  const main = { events: results, time: window.kind === 'untilEnd' ? undefined : 'punctual' };
  return window.late === 'tag' ? [main, { events: late }] : [main];
}

const adding = (combine) => (windowed) =>
  windowed.aggregate({
    create: () => ({ values: [] }),
    add: ({ values }, record) => void values.push(consume(record)),
    merge: ({ values }, other) => void values.push(...other.values),
    result: ({ values }) => totalOf(values),
    combine,
  });

/** How to get `{ key, value, end }` from a windowed stream, and that value from a window's events. */
const RESULTS = {
  count: [(windowed) => windowed.count(), (events) => events.length],
  sum: [(windowed) => windowed.sum(valueOf), totalOf],
  max: [(windowed) => windowed.max(valueOf), (events) => Math.max(...events.map(valueOf))],
  aggregate: [adding(false), totalOf],
  combine: [adding(true), totalOf],
  process: [
    (windowed, { kind, keyless }) =>
      windowed.process((records, ctx) =>
        ctx.emit({
          key: keyless ? 0 : ctx.key,
          value: totalOf(records.map(consume)),
          end: kind === 'untilEnd' ? 1 : ctx.window.end,
        }),
      ),
    totalOf,
  ],
};

const asRecord = ({ key = 0, value, end = 1 }) => recordOf(eventOf(key, end - 1, value));

function windowFeature(keyless) {
  return {
    weight: keyless ? 5 : 10,
    choose(random, streams) {
      const window = chooseWindow(random, streams);
      const result = random.pick(Object.keys(RESULTS));
      // With no late record, a window that stays open longer must give the same results.
      const allowedLatenessMs =
        streams[0].time === 'punctual' && window?.kind !== 'session' ? random.pick([0, 0, 100]) : 0;
      return (
        window && { ...window, keyless, result, allowedLatenessMs, ...(keyless && { width: 1 }) }
      );
    },
    model([{ events, orderable }], node) {
      const keyed = keyless ? events.map((event) => ({ ...event, own: event.k, k: 0 })) : events;
      const [main, late] = modelWindows(keyed, node, (held) => [RESULTS[node.result][1](held)]);
      if (keyless) Object.assign(main, { ordered: true, orderable });
      if (keyless && late) late.events = late.events.map((event) => ({ ...event, k: event.own }));
      return late ? [main, late] : main;
    },
    build([stream], node, { sized, tick }) {
      const options = { ...lateOption(node), allowedLatenessMs: node.allowedLatenessMs };
      const windowed = keyless
        ? stream.windowAll(windowOf(node), options)
        : stream.keyBy(keyOf).window(windowOf(node), options);
      return withLate(sized(RESULTS[node.result][0](windowed, node)), node, (results) =>
        sized(results.map((result) => tick(asRecord(result)))),
      );
    },
  };
}

export const windows = {
  window: windowFeature(false),
  windowAll: windowFeature(true),
  'window reduce': {
    weight: 2,
    choose: chooseWindow,
    model([{ events }], node) {
      const [main, ...late] = modelWindows(events, node, (held) => [totalOf(held)]);
      return [{ ...main, events: main.events.map((event) => ({ ...event, t: 0 })) }, ...late];
    },
    build([stream], node, { sized, tick }) {
      const totals = stream
        .keyBy(keyOf)
        .window(windowOf(node), lateOption(node))
        .reduce((total, record) => [keyOf(record), 0, consume(total).v + consume(record).v]);
      return withLate(sized(totals), node, (results) =>
        sized(results.map((total) => tick(recordOf(eventOf(keyOf(total), 0, valueOf(total)))))),
      );
    },
  },
  countWindow: {
    choose: ({ integer }, [{ ordered }]) => ({
      size: integer(1, 9),
      slide: integer(1, 9),
      counts: !ordered,
    }),
    model: ([{ events }], { size, slide, counts }) => ({
      events: groupsOf(events, keyOf).flatMap((group) =>
        range(Math.floor(group.length / slide), 1).map((n) => {
          const held = group.slice(Math.max(0, n * slide - size), n * slide);
          return eventOf(held[0].k, 0, counts ? held.length : totalOf(held));
        }),
      ),
    }),
    build([stream], { size, slide, counts }, { sized, tick }) {
      const windowed = stream.keyBy(keyOf).countWindow(size, slide);
      const totals = windowed.sum((record) => (counts ? 1 : read(record).v));
      return sized(sized(totals).map((result) => tick(asRecord(result))));
    },
  },
};
