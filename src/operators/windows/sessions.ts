import { type Push, Time } from '../../core/flow.js';
import type { Key } from '../../core/key.js';
import { specialise } from '../../core/specialise.js';
import { checkedTimestamp, type Engine, type EngineSetup, type Lateness } from './engine.js';
import { type SavedSession, type Session, SessionStore } from './session-store.js';
import { firstReaching } from './session-tree.js';
import { type WaitingRecord, WaitingRecords } from './waiting-records.js';
import type { SessionWindow } from './window.js';

interface SessionInput {
  readonly push: Push;
  /** Adds a record to its session. Returns false if that is closed by `watermark`. */
  place(record: unknown, timestamp: number, watermark: number): boolean;
}

const helpers = { checkedTimestamp, firstReaching };

function sessionKernel(
  { host, inputs, aggregator: { merge, combines } }: EngineSetup,
  side: number,
  gapMs: number,
  { allowedMs, policy }: Lateness,
  store: SessionStore,
  waiting: WaitingRecords,
  { checkedTimestamp, firstReaching }: typeof helpers,
): SessionInput {
  const { keyOf, first, add } = inputs[side];
  const { context } = host;
  const { time } = host.flow;
  const { roots } = store;
  const racing = host.channelCount > 1;

  /** A record's own window is no longer than any session, so it reaches at most one more. */
  function extend(session: Session, end: number): void {
    const root = roots.values[session.slot]!;
    const alone = root === session && root.later === undefined;
    const next = alone ? undefined : firstReaching(root, session.end + 1);
    if (next === undefined || next.start > end) {
      session.end = end;
      return;
    }
    session.acc = merge(session.acc, next.acc);
    store.drop(next);
    session.end = next.end;
  }

  function place(record: unknown, timestamp: number, watermark: number): boolean {
    const key: Key = keyOf(record);
    const end = timestamp + gapMs;
    const slot = roots.find(key);
    let session = slot < 0 ? undefined : firstReaching(roots.values[slot], timestamp);
    if (session === undefined || session.start > end) {
      if (end - 1 + allowedMs <= watermark) return false;
      session = store.open(key, slot, timestamp, end, first(record));
    } else {
      if (timestamp < session.start) session.start = timestamp;
      if (end > session.end) extend(session, end);
      session.acc = add(session.acc, record);
    }
    if (session.fired || session.end - 1 <= watermark) store.refire(session, watermark);
    return true;
  }

  // With several channels, which sessions are open when a record comes depends on timing. So it is
  // late if its own window is, and it waits until all records with earlier stamps have come.
  function race(record: unknown, timestamp: number, stamp: number): boolean {
    if (timestamp + gapMs - 1 + allowedMs <= stamp) return false;
    // Waiting changes nothing if order does not matter and it touches no session due by its stamp.
    if (stamp <= context.watermark || (combines && timestamp - 1 > stamp)) {
      return place(record, timestamp, context.watermark);
    }
    waiting.add({ stamp, timestamp, side, record });
    return true;
  }

  return {
    place,
    push(record) {
      try {
        const timestamp = checkedTimestamp(host, record);
        const watermark = Math.max(time[Time.Stamp], context.watermark);
        const taken = racing
          ? race(record, timestamp, watermark)
          : place(record, timestamp, watermark);
        if (!taken) policy.handle(host, record, watermark);
      } catch (error) {
        throw host.fail(error);
      }
    },
  };
}

export function sessionEngine(
  setup: EngineSetup,
  { gapMs }: SessionWindow,
  lateness: Lateness,
): Engine {
  const store = new SessionStore(lateness.allowedMs, setup.fire);
  const waiting = new WaitingRecords();
  const sides = setup.inputs.map((_, side) =>
    specialise(sessionKernel)(setup, side, gapMs, lateness, store, waiting, helpers),
  );

  function replay({ stamp, timestamp, side, record }: WaitingRecord): void {
    store.advance(stamp);
    sides[side].place(record, timestamp, stamp);
  }

  return {
    pushes: sides.map(({ push }) => push),
    onWatermark(watermark) {
      waiting.release(watermark, replay);
      store.advance(watermark);
    },
    state: {
      kind: 'keyed',
      save(add) {
        store.save(add);
        for (const entry of waiting.list())
          add(setup.inputs[entry.side].keyOf(entry.record), entry);
      },
      restore(key, entry) {
        const saved = entry as SavedSession | WaitingRecord;
        if ('record' in saved) waiting.add(saved);
        else store.restore(key, saved);
      },
      size: () => store.size + waiting.size,
    },
  };
}
