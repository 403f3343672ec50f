import type { Push } from '../../core/flow.js';
import type { Key } from '../../core/key.js';
import { specialise } from '../../core/specialise.js';
import { checkedTimestamp, type Engine, type EngineSetup, type Lateness } from './engine.js';
import { type SavedSession, SessionStore } from './session-store.js';
import { type WaitingRecord, WaitingRecords } from './waiting-records.js';
import type { SessionWindow } from './window.js';

interface SessionInput {
  readonly push: Push;
  /** Adds a record to its session. Returns false if that is closed by `watermark`. */
  place(record: unknown, timestamp: number, watermark: number): boolean;
}

function sessionKernel(
  { host, inputs, aggregator: { merge, combines }, onLate }: EngineSetup,
  side: number,
  gapMs: number,
  { allowedMs }: Lateness,
  store: SessionStore,
  waiting: WaitingRecords,
  timestampOf: typeof checkedTimestamp,
): SessionInput {
  const { keyOf, first, add } = inputs[side];
  const { roots, index, starts, fired } = store;
  const { times: ends, items: accs } = index;
  const racing = host.channelCount > 1;

  /** A record's own window is no longer than any session, so it reaches at most one more. */
  function extend(root: number, session: number, end: number): void {
    const next = index.firstFrom(root, ends[session] + 1);
    if (next !== 0 && starts[next] <= end) {
      accs[session] = merge(accs[session], accs[next]);
      end = ends[next];
      store.drop(next);
    }
    ends[session] = end;
  }

  function place(record: unknown, timestamp: number, watermark: number): boolean {
    const key: Key = keyOf(record);
    const end = timestamp + gapMs;
    const slot = roots.find(key);
    let session = slot < 0 ? 0 : index.firstFrom(roots.values[slot], timestamp);
    if (session === 0 || starts[session] > end) {
      if (end - 1 + allowedMs <= watermark) return false;
      session = store.open(key, slot, timestamp, end, first(record));
    } else {
      if (timestamp < starts[session]) starts[session] = timestamp;
      if (end > ends[session]) extend(roots.values[slot], session, end);
      accs[session] = add(accs[session], record);
    }
    if (fired[session] || ends[session] - 1 <= watermark) store.refire(session, watermark);
    return true;
  }

  // With several channels, which sessions are open when a record comes depends on timing. So it is
  // late if its own window is, and it waits until all records with earlier watermarks have come.
  function race(record: unknown, timestamp: number, watermark: number): boolean {
    if (timestamp + gapMs - 1 + allowedMs <= watermark) return false;
    // Waiting changes nothing if order does not matter and it touches no session that is due by then.
    if (watermark <= host.watermark || (combines && timestamp - 1 > watermark)) {
      return place(record, timestamp, host.watermark);
    }
    waiting.add({ stamp: watermark, timestamp, side, record });
    return true;
  }

  return {
    place,
    push(record, time) {
      try {
        const timestamp = timestampOf(record, time);
        const watermark = Math.max(time.watermark, host.watermark);
        host.ownTime.watermark = time.watermark;
        const taken = racing
          ? race(record, timestamp, watermark)
          : place(record, timestamp, watermark);
        if (!taken) onLate(record, time, watermark);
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
    specialise(sessionKernel)(setup, side, gapMs, lateness, store, waiting, checkedTimestamp),
  );

  function replay({ stamp, timestamp, side, record }: WaitingRecord): void {
    store.advance(stamp);
    sides[side].place(record, timestamp, stamp);
  }

  setup.host.state.keep('session windows', {
    kind: 'keyed',
    save(add) {
      store.save(add);
      for (const entry of waiting.list()) add(setup.inputs[entry.side].keyOf(entry.record), entry);
    },
    restore(key, entry) {
      const saved = entry as SavedSession | WaitingRecord;
      if ('record' in saved) waiting.add(saved);
      else store.restore(key, saved);
    },
    size: () => store.size + waiting.size,
  });

  return {
    pushes: sides.map(({ push }) => push),
    onWatermark(watermark) {
      waiting.release(watermark, replay);
      store.advance(watermark);
    },
  };
}
