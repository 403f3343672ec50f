import { Attention, Signal, Time } from '../../core/flow.js';
import { refusePromise } from '../../core/promises.js';
import type { Host, Operator } from '../operator.js';
import { TimerSet } from './timer-set.js';
import type { TimeDomain } from './types.js';

/** The longest wait between two looks at the clock, which may be set while we wait. */
const LONGEST_WAIT_MS = 60_000;

/** Fires the timers of a keyed operator, if its function has an `onTimer`. */
export function withTimers(host: Host, operator: Operator): Operator {
  const { context, flow } = host;
  const { onTimer, slots } = context;
  if (onTimer === undefined) return operator;
  const { attention, time } = flow;
  const event = (context.eventTimers = new TimerSet(slots));
  const clock = (context.clockTimers = new TimerSet(slots, setAlarm));
  context.keep('event timers', event);
  context.keep('clock timers', clock);
  let alarm: NodeJS.Timeout | undefined;
  let alarmTime = Infinity;
  let ended = false;
  /** The watermark before the first one whose timers had to wait for the operator. */
  let putOffStamp: number | undefined;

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

  function fireFirst(timers: TimerSet, domain: TimeDomain, stamp: number): void {
    const timestamp = timers.firstTime;
    const slot = timers.take();
    if (slot < 0) return;
    slots.selectSlot(slot);
    time[Time.Timestamp] = domain === 'event' ? timestamp : NaN;
    time[Time.Stamp] = stamp;
    context.timeDomain = domain;
    const result = onTimer!(timestamp, context);
    if (typeof result === 'object') refusePromise(result, 'onTimer');
    context.timeDomain = undefined;
    slots.release(slot);
    if (attention[Attention.Breathe] !== 0) flow.breathe();
  }

  function fireEventTimers(): void {
    const stamp = putOffStamp ?? time[Time.Stamp];
    putOffStamp = undefined;
    while (event.hasDue(context.watermark)) {
      fireFirst(event, 'event', stamp);
      // A function that always sets another timer would never let a finished `take` end the job.
      if (attention[Attention.Return] !== 0 && host.out.isClosed()) return;
    }
  }

  function fireClockTimers(): void {
    const now = Date.now();
    // Timers set meanwhile wait for the next turn, so that records get theirs.
    for (let left = clock.queued; left > 0 && clock.hasDue(now) && !flow.held; left--) {
      fireFirst(clock, 'clock', context.watermark);
    }
    if (clock.hasDue(now) && !flow.held) flow.wake();
    else setAlarm();
  }

  const passSignal = (kind: Signal, value: number): void =>
    (operator.signal ? operator : host.out).signal!(kind, value);

  return {
    ...operator,
    signal(kind, value) {
      if (kind !== Signal.Watermark || putOffStamp === undefined) passSignal(kind, value);
    },
    onWatermark() {
      // A function that is midway through a record still needs its key.
      if (operator.pending?.()) putOffStamp ??= time[Time.Stamp];
      else if (event.hasDue(context.watermark)) fireEventTimers();
    },
    pending: () => putOffStamp !== undefined || operator.pending?.() === true,
    resume() {
      operator.resume?.();
      if (operator.pending?.()) return;
      if (putOffStamp !== undefined) {
        fireEventTimers();
        passSignal(Signal.Watermark, context.watermark);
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
