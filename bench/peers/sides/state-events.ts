// The records of the `state` group, and what each job must make of them, from plain loops.
import type { Tally } from '#internal/bench/checked-run.js';
import { hashText, shapes, word, type Event } from '#internal/bench/shapes.js';

// flink/State.java repeats these.
export const USERS = 10_000;
export const SLIDE_MS = 2000;
export const GAP_MS = 500;
export const REACH_MS = 100;

export interface Workload {
  records: number;
  users: number;
  windowMs: number;
}

/** The `event` shape, spread over any number of users. */
export function eventMaker(users: number): (index: number) => Event {
  const names = Array.from({ length: users }, (_, k) => `word-${(k * 7919) % users}`);
  return (index) => withUser(index, names[index % users]);
}

/** A thousand users at a time click 20 times each, and come back two seconds later. */
export const visitEvent = (index: number): Event =>
  withUser(index, word((index % 1000) + 1000 * Math.floor(index / 20_000)));

/** No two events share a millisecond. */
export function loneEvent(index: number): Event {
  const event = shapes.event.make(index);
  event.ts = 1_700_000_000_000 + index;
  return event;
}

function withUser(index: number, user: string): Event {
  const event = shapes.event.make(index);
  event.user = user;
  return event;
}

/** A user's events, 100 ms apart, go to the two sides of a join in turn. */
export const isLeft = (event: Event): boolean => event.id % (2 * USERS) < USERS;

export const rateOf = (user: string): number => hashText(user) & 0xff;

/** Not linear, so that a value counted for the wrong key or window changes the sum. */
export function mix(a: number, b: number): number {
  const bits = Math.imul(a, 0x9e3779b1) ^ b;
  return Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
}

export const digestWindow = (user: string, end: number, value: number): number =>
  mix(mix(hashText(user), end), value);

type Add = (digest: number) => void;

export function tallyOf(model: (workload: Workload, add: Add) => void, workload: Workload): Tally {
  const tally = { received: 0, checksum: 0 };
  model(workload, (digest) => {
    tally.received++;
    tally.checksum = (tally.checksum + digest) | 0;
  });
  return tally;
}

export function windowModel(
  valueOf: (event: Event) => number,
  slideMs?: number,
  own?: typeof loneEvent,
) {
  return ({ records, users, windowMs }: Workload, add: Add): void => {
    const make = own ?? eventMaker(users);
    const step = slideMs ?? windowMs;
    for (let first = 0; first < Math.min(users, records); first++) {
      const totals = new Map<number, number>();
      for (let index = first; index < records; index += users) {
        const event = make(index);
        for (
          let end = event.ts - (event.ts % step) + step;
          end <= event.ts + windowMs;
          end += step
        ) {
          totals.set(end, (totals.get(end) ?? 0) + valueOf(event));
        }
      }
      for (const [end, total] of totals) add(digestWindow(make(first).user, end, total));
    }
  };
}

export function sessionModel({ records }: Workload, add: Add): void {
  const open = new Map<string, { end: number; count: number }>();
  for (let index = 0; index < records; index++) {
    const { user, ts } = visitEvent(index);
    const last = open.get(user);
    const goesOn = last !== undefined && ts <= last.end;
    if (last && !goesOn) add(digestWindow(user, last.end, last.count));
    open.set(user, { end: ts + GAP_MS, count: goesOn ? last.count + 1 : 1 });
  }
  for (const [user, { end, count }] of open) add(digestWindow(user, end, count));
}

export function joinModel(joins: (leftTs: number, rightTs: number, windowMs: number) => boolean) {
  return ({ records, windowMs }: Workload, add: Add): void => {
    const { make } = shapes.event;
    // A user's events are 100 ms apart, so no partner is further off than this.
    const span = Math.ceil(Math.max(windowMs, REACH_MS) / 100) * USERS;
    for (let id = 0; id < records; id++) {
      const left = make(id);
      if (!isLeft(left)) continue;
      for (let other = id - span; other <= id + span && other < records; other += USERS) {
        const right = make(Math.max(other, 0));
        if (!isLeft(right) && joins(left.ts, right.ts, windowMs)) add(mix(id, other));
      }
    }
  };
}

export function lookupModel({ records }: Workload, add: Add): void {
  for (let id = 0; id < records; id++) add(mix(id, rateOf(word(id))));
}
