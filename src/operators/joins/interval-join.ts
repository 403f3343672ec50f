import { checkFlag, checkInteger, checkOptions } from '../../core/checks.js';
import { PlanError } from '../../core/errors.js';
import { Attention, type Push, type Time, Side } from '../../core/flow.js';
import { isThenable } from '../../core/promises.js';
import { specialise } from '../../core/specialise.js';
import type { KeyOf } from '../keyed.js';
import type { Host } from '../host.js';
import type { OperatorDefinition } from '../operator.js';
import { type Late, latePolicy, type OnLate } from '../time/late.js';
import type { UserContext } from '../user-context.js';
import { CheckedFunction } from '../user-function.js';
import { IntervalBuffers } from './interval-buffers.js';

/** Two records join if the right one's timestamp minus the left one's is within these bounds. */
export interface Interval {
  lowerMs: number;
  upperMs: number;
  lowerExclusive?: boolean;
  upperExclusive?: boolean;
}

/** One input, and how far from a record's time its partners' may be, both ends included. */
interface JoinInput {
  readonly side: Side;
  readonly keyOf: KeyOf;
  readonly least: number;
  readonly most: number;
}

interface Shared {
  readonly fn: CheckedFunction;
  readonly ctx: UserContext;
  readonly onLate: OnLate;
  readonly buffers: IntervalBuffers;
  readonly isThenable: typeof isThenable;
}

// A keyed operator heads its chain, so each record is fresh from a ring and can be kept as it is.
function inputKernel(host: Host, { side, keyOf, least, most }: JoinInput, use: Shared): Push {
  const { flow, copy, ownTime } = host;
  const { keys, subtask } = host.state;
  const { push } = host.out;
  const { fn, ctx, onLate, buffers } = use;
  const { index, watermarks } = buffers;
  const { times, items } = index;
  const join = fn.call as (left: unknown, right: unknown, ctx: unknown) => unknown;
  const otherSide = side === Side.Left ? Side.Right : Side.Left;
  let record: unknown;
  let time: Time;

  function pair(node: number): void {
    const timestamp = (ownTime.timestamp = Math.max(time.timestamp, times[node]));
    // Only a watermark equal to the timestamp can make the result late, whichever record came first.
    ownTime.watermark = watermarks[node] === timestamp ? timestamp : time.watermark;
    // Both records may join again, so the function gets copies.
    const result =
      side === Side.Left
        ? join(copy(record), copy(items[node]), ctx)
        : join(copy(items[node]), copy(record), ctx);
    if (typeof result === 'object' && use.isThenable(result)) fn.refusePromise(result);
    push(subtask.isUsed || keys.size > 0 ? copy(result) : result, ownTime);
    if (flow.attention[Attention.Attend] !== 0) flow.attend();
  }

  return (value, valueTime) => {
    try {
      record = value;
      time = valueTime;
      const { timestamp } = time;
      const watermark = Math.max(time.watermark, host.watermark);
      // As in Flink, a record at the watermark itself is still in time.
      if (timestamp < watermark) return onLate(record, time, watermark);
      const key = keyOf(record);
      const slot = buffers.slotOf(key);
      keys.select(key);
      host.time = ownTime;
      buffers.add(slot, side, timestamp, time.watermark, record);
      index.each(buffers.rootOf(slot, otherSide), pair, timestamp, least, most);
    } catch (error) {
      throw host.fail(error);
    }
  };
}

/** The least double above a whole number, so that a bound also excludes right among fractions. */
function justAbove(bound: number): number {
  if (bound === 0) return Number.MIN_VALUE;
  const number = Float64Array.of(bound);
  new BigInt64Array(number.buffer)[0] += bound > 0 ? 1n : -1n;
  return number[0];
}

function includedBounds(interval: Interval): [least: number, most: number] {
  const names = ['lowerMs', 'upperMs', 'lowerExclusive', 'upperExclusive'];
  checkOptions("intervalJoin's second argument", interval, names);
  const lower = checkInteger("intervalJoin's lowerMs", interval.lowerMs);
  const upper = checkInteger("intervalJoin's upperMs", interval.upperMs);
  if (lower > upper) {
    throw new PlanError(
      `intervalJoin's lowerMs, ${lower}, is above its upperMs, ${upper}, so nothing could join. ` +
        "Both bound the right record's timestamp minus the left one's.",
    );
  }
  return [
    checkFlag("intervalJoin's lowerExclusive", interval.lowerExclusive) ? justAbove(lower) : lower,
    checkFlag("intervalJoin's upperExclusive", interval.upperExclusive)
      ? -justAbove(-upper)
      : upper,
  ];
}

/** Emits a result for each pair as soon as its second record comes, with the later timestamp. */
export function intervalJoinOperator(
  [leftKeyOf, rightKeyOf]: readonly [KeyOf, KeyOf],
  interval: Interval,
  userFunction: unknown,
  options: { late?: Late },
): OperatorDefinition {
  const [least, most] = includedBounds(interval);
  const fn = new CheckedFunction('intervalJoin', userFunction, 'join');
  checkOptions('intervalJoin', options, ['late']);
  const late = latePolicy('intervalJoin', options.late);
  const left: JoinInput = { side: Side.Left, keyOf: leftKeyOf, least, most };
  const right: JoinInput = { side: Side.Right, keyOf: rightKeyOf, least: -most, most: -least };
  return {
    name: 'Interval Join',
    stateLayout: `an interval from ${least} to ${most} ms`,
    time: 'needs',
    tags: late.tags,
    bursts: 'from-state',
    reorders: true,
    create(host) {
      const buffers = host.state.keep('buffers', new IntervalBuffers());
      const { ctx, lifecycle } = fn.attach(host);
      const shared = { fn, ctx, onLate: late.handlerFor(host), buffers, isThenable };
      return {
        ...lifecycle,
        push: specialise(inputKernel)(host, left, shared),
        pushRight: specialise(inputKernel)(host, right, shared),
        onWatermark(watermark) {
          // At the end everything goes at once, with the operator.
          if (watermark === Infinity) return;
          buffers.expire(Side.Left, watermark, left.most);
          buffers.expire(Side.Right, watermark, right.most);
        },
      };
    },
  };
}
