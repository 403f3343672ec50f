import { consume, eventAt, read, recordOf } from '../events.js';

export const byValue = (a, b) => a.v - b.v || a.t - b.t || a.k - b.k;

const ANY = eventAt(3);
const FOOTER = eventAt(4);

export const timeOfBoth = (a, b) => a.time && b.time && (a.time === 'late' ? a.time : b.time);

const alone = () => ({ width: 1 });

export const wholeStream = {
  union: {
    inputs: 2,
    choose: () => ({ width: undefined }),
    model: ([a, b]) => ({ events: [...a.events, ...b.events], time: timeOfBoth(a, b) }),
    build: ([a, b]) => a.union(b),
  },
  concat: {
    inputs: 2,
    choose: alone,
    model: ([a, b]) => ({
      events: [...a.events, ...b.events],
      ordered: a.ordered && b.ordered,
      orderable: a.orderable && b.orderable,
    }),
    build: ([a, b]) => a.concat(b),
  },
  inOrder: {
    weight: 8,
    endless: true,
    choose: (_, [{ orderable }]) => orderable && alone(),
    model: ([stream]) => ({ ...stream, width: 1, ordered: true }),
    build: ([stream]) => stream.inOrder(),
  },
  take: {
    endless: true,
    choose: ({ integer, pick }, [{ events, endless, ordered }]) => ({
      width: 1,
      count: Math.min(pick([integer(0, 5), integer(50, 400)]), endless ? events.length : Infinity),
      // Without an order, only the number of records is known.
      blurs: !ordered,
    }),
    model([stream], node) {
      const events = stream.events.slice(0, node.count);
      const { ordered, orderable, time } = stream;
      return ordered
        ? { events, ordered, orderable, time }
        : { events: events.map(() => ANY), ordered: true, orderable };
    },
    build([stream], { count, blurs }, { sized }) {
      const taken = stream.take(count);
      return blurs ? sized(taken.map(() => recordOf(ANY))) : taken;
    },
  },
  sort: {
    choose: alone,
    model: ([{ events, orderable }]) => ({
      events: events.toSorted(byValue),
      ordered: true,
      orderable,
    }),
    build: ([stream], _, { sized, tick }) =>
      sized(
        stream.process({
          process(record, ctx) {
            const seen = ctx.subtaskState('seen');
            if (seen.get() === undefined) seen.set([]);
            seen.get().push(tick(consume(record)));
          },
          end(ctx) {
            const events = ctx.subtaskState('seen').get() ?? [];
            for (const event of events.sort(byValue)) ctx.emit(tick(recordOf(event)));
          },
        }),
      ),
  },
  footer: {
    weight: 2,
    choose: alone,
    model: ([{ events, ordered, orderable }]) => ({
      events: [...events, FOOTER],
      ordered,
      orderable,
    }),
    build: ([stream], _, { sized, tick }) =>
      sized(
        stream.map({
          stateless: true,
          map: (record) => tick(recordOf(read(record))),
          end: (ctx) => ctx.emit(recordOf(FOOTER)),
        }),
      ),
  },
};
