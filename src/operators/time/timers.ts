import { Attention, OwnTime, Signal } from '../../core/flow.js';
import { refusePromise } from '../../core/promises.js';
import type { Host } from '../host.js';
import type { Operator } from '../operator.js';
import { TimerSet } from '../../state/timer-set.js';
import type { TimeDomain } from '../../state/types.js';

/** The longest wait between two looks at the clock, which may be set while we wait. */
const LONGEST_WAIT_MS = 60_000;

/** Fires the timers of a keyed operator, if its function has an `onTimer`. */
export function withTimers(host: Host, operator: Operator): Operator {
  const { onTimer } = operator;
  if (onTimer === undefined) return operator;
  const { flow, state } = host;
  const { attention } = flow;
  const { keys } = state;
  const event = state.keep('event timers', new TimerSet(keys));
  const clock = state.keep('clock timers', new TimerSet(keys, setAlarm));
  const time = new OwnTime();
  host.timers = { event, clock };
  let alarm: NodeJS.Timeout | undefined;
  let alarmTime = Infinity;
  let ended = false;
  /** The watermark before the first one whose timers had to wait for the operator. */
  let putOffFrom: number | undefined;

  function setAlarm(): void {
    if (ended || clock.firstTime >= alarmTime) return;
    clearTimeout(alarm);
    alarmTime = clock.firstTime;
    alarm = setTimeout(ring, Math.min(Math.max(alarmTime - Date.now(), 0), LONGEST_WAIT_MS));
    alarm.unref();
  }

  function ring(): void {
    alarmTime = Infinity;
    flow.wake();
  }

  function stopClock(): void {
    ended = true;
    clearTimeout(alarm);
  }

  function fireFirst(timers: TimerSet, domain: TimeDomain, watermark: number): void {
    const timestamp = timers.firstTime;
    const slot = timers.take();
    if (slot < 0) return;
    keys.selectSlot(slot);
    host.time = time.set(domain === 'event' ? timestamp : NaN, watermark);
    host.timeDomain = domain;
    const result = onTimer!(timestamp);
    if (typeof result === 'object') refusePromise(result, 'onTimer');
    host.timeDomain = undefined;
    keys.release(slot);
    if (attention[Attention.Attend] !== 0) flow.attend();
  }

  function fireEventTimers(before: number): void {
    putOffFrom = undefined;
    while (event.hasDue(host.watermark)) {
      fireFirst(event, 'event', before);
      // A function that always sets another timer would never let a finished `take` end the job.
      if (attention[Attention.EndTurn] !== 0 && host.out.isClosed()) return;
    }
  }

  function fireClockTimers(): void {
    const now = Date.now();
    // Timers set meanwhile wait for the next turn, so that records get theirs.
    for (let left = clock.queued; left > 0 && clock.hasDue(now) && !flow.held; left--) {
      fireFirst(clock, 'clock', host.watermark);
    }
    if (clock.hasDue(now) && !flow.held) flow.wake();
    else setAlarm();
  }

  const passSignal = (kind: Signal, value: number): void =>
    (operator.signal ? operator : host.out).signal!(kind, value);

  return {
    ...operator,
    signal(kind, value) {
      if (kind !== Signal.Watermark || putOffFrom === undefined) passSignal(kind, value);
    },
    onWatermark(watermark, before) {
      // A function that is midway through a record still needs its key.
      if (operator.pending?.()) putOffFrom ??= before;
      else if (event.hasDue(watermark)) fireEventTimers(putOffFrom ?? before);
    },
    pending: () => putOffFrom !== undefined || operator.pending?.() === true,
    resume() {
      operator.resume?.();
      if (operator.pending?.()) return;
      if (putOffFrom !== undefined) {
        fireEventTimers(putOffFrom);
        passSignal(Signal.Watermark, host.watermark);
      }
      if (!ended && clock.queued > 0) fireClockTimers();
    },
    end() {
      stopClock();
      return operator.end?.();
    },
    close() {
      stopClock();
      return operator.close?.();
    },
  };
}
