// Jobs with state and event time, at parallelism 2. Their twins are in flink/State.java.
import { defineJob, session, sliding, tumbling, type DataStream, type Environment } from 'millrace';
import {
  startingClock,
  tallySink,
  timeJob,
  type Clock,
  type Tally,
} from '#internal/bench/checked-run.js';
import { word, type Event } from '#internal/bench/shapes.js';
import * as data from './state-events.js';

const PARALLELISM = 2;
const { digestWindow, mix } = data;

type Events = DataStream<Event>;
type Setting = data.Workload & { env: Environment };

interface StateJob {
  /** Gives the digest of each result. */
  build(events: Events, setting: Setting): DataStream<number>;
  model: Parameters<typeof data.tallyOf>[0];
  make?: (index: number) => Event;
}

const stamped = (events: Events) => events.assignTimestamps((e) => e.ts, { outOfOrdernessMs: 0 });
const byUser = (events: Events) => events.keyBy((event) => event.user);
const pairDigest = (left: Event, right: Event) => mix(left.id, right.id);

function halves(events: Events) {
  const all = stamped(events);
  return [byUser(all.filter(data.isLeft)), byUser(all.filter((event) => !data.isLeft(event)))];
}

/** Amounts are halves, so twice a total is whole, and exact in any order of adding. */
const twice = (event: Event): number => event.amount * 2;
const sumModel = data.windowModel(twice);

const sums: StateJob['build'] = (events, { windowMs }) =>
  byUser(stamped(events))
    .window(tumbling(windowMs))
    .sum('amount')
    .map(({ key, end, value }) => digestWindow(key, end, value * 2));

const jobs = {
  tumbling: { build: sums, model: sumModel },
  'tumbling-stamped': {
    build: sums,
    model: data.windowModel(twice, undefined, data.loneEvent),
    make: data.loneEvent,
  },
  buffered: {
    build: (events, { windowMs }) =>
      byUser(stamped(events))
        .window(tumbling(windowMs))
        .process<number>((records, ctx) => {
          const total = records.reduce((sum, event) => sum + event.amount, 0);
          ctx.emit(digestWindow(ctx.key, ctx.window.end, total * 2));
        }),
    model: sumModel,
  },
  sliding: {
    build: (events, { windowMs }) =>
      byUser(stamped(events))
        .window(sliding(windowMs, data.SLIDE_MS))
        .count()
        .map(({ key, end, value }) => digestWindow(key, end, value)),
    model: data.windowModel(() => 1, data.SLIDE_MS),
  },
  sessions: {
    build: (events) =>
      byUser(stamped(events))
        .window(session(data.GAP_MS))
        .count()
        .map(({ key, end, value }) => digestWindow(key, end, value)),
    model: data.sessionModel,
    make: data.visitEvent,
  },
  process: {
    build: (events, { windowMs }) =>
      byUser(stamped(events)).process<number>({
        process({ ts }, ctx) {
          const counts = ctx.mapState<number, number>('counts');
          const end = (Math.floor(ts / windowMs) + 1) * windowMs;
          const count = counts.get(end) ?? 0;
          if (count === 0) ctx.eventTimers.register(end);
          counts.set(end, count + 1);
        },
        onTimer(end, ctx) {
          const counts = ctx.mapState<number, number>('counts');
          ctx.emit(digestWindow(ctx.key, end, counts.get(end)!));
          counts.delete(end);
        },
      }),
    model: data.windowModel(() => 1),
  },
  'window-join': {
    build(events, { windowMs }) {
      const [left, right] = halves(events);
      return left.join(right, tumbling(windowMs), pairDigest);
    },
    model: data.joinModel((a, b, size) => Math.floor(a / size) === Math.floor(b / size)),
  },
  'interval-join': {
    build(events) {
      const [left, right] = halves(events);
      const interval = { lowerMs: -data.REACH_MS, upperMs: data.REACH_MS };
      return left.intervalJoin(right, interval, pairDigest);
    },
    model: data.joinModel((a, b) => Math.abs(a - b) <= data.REACH_MS),
  },
  broadcast: {
    build: (events, { env }) =>
      events.connect(env.generate(data.USERS, word).broadcast()).process<number>({
        processLeft: ({ id, user }, ctx) =>
          ctx.emit(mix(id, ctx.broadcastState<string, number>('rates').get(user)!)),
        processRight(user, ctx) {
          ctx.broadcastState<string, number>('rates').set(user, data.rateOf(user));
        },
      }),
    model: data.lookupModel,
  },
} satisfies Record<string, StateJob>;

export type JobName = keyof typeof jobs;
export type Input = data.Workload & { job: JobName; expected: Tally };

export function inputOf(job: JobName, workload: data.Workload): Input {
  return { ...workload, job, expected: data.tallyOf(jobs[job].model, workload) };
}

const stateJob = defineJob(import.meta.url, (env, params: Input & { clock: Clock }) => {
  const { records, users, clock } = params;
  const { build, make = data.eventMaker(users) }: StateJob = jobs[params.job];
  env.setParallelism(PARALLELISM);
  const events = env.generate(records, startingClock(clock, PARALLELISM, make));
  build(events, { ...params, env }).addSink(tallySink(clock, (digest: number) => digest));
});

export const millrace = (input: Input) => timeJob(stateJob, input, input.expected);

export const flink = {
  flink: ({ job, records, windowMs, expected }: Input) => ({
    args: ['State', job, PARALLELISM, records, windowMs],
    expected,
  }),
};
