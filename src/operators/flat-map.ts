import { show } from '../core/errors.js';
import { Attention, type Signal, type Time } from '../core/flow.js';
import { isThenable, refusePromise } from '../core/promises.js';
import { specialise } from '../core/specialise.js';
import type { Host } from './host.js';
import type { Operator, OperatorDefinition } from './operator.js';
import type { UserContext } from './user-context.js';
import { type Call, CheckedFunction, closingFirst } from './user-function.js';

const WHO = 'The function given to flatMap';

function iterate(results: unknown): Iterator<unknown> {
  refusePromise(results, WHO);
  const iterable = results as Iterable<unknown> | null | undefined;
  if (typeof results !== 'string' && iterable?.[Symbol.iterator])
    return iterable[Symbol.iterator]();
  const fix =
    typeof results === 'string'
      ? 'Wrap the string in an array, or spread it to get its characters.'
      : 'Return [] for no records; async work belongs in mapAsync.';
  throw new TypeError(
    `${WHO} must return an array or another iterable, not ${show(results)}. ${fix}`,
  );
}

const helpers = { iterate, isThenable, refusePromise, WHO };

/** Unlike `process`, it can pause between two results, so an endless one lets its turn end. */
function flatMapKernel(host: Host, call: Call, ctx: UserContext, use: typeof helpers): Operator {
  const { flow, out, fail, ownTime } = host;
  const { attention } = flow;
  const { push } = out;
  /** The results that are left of the current record. `close` finds it here after a failure. */
  let rest: Iterator<unknown> | undefined;
  /** What came while it was paused. */
  const signals: [Signal, number][] = [];
  /** False for the rest of a turn in which a record came during a pause: its sender cannot stop. */
  let mayPause = true;

  /** Returns whether to go on. */
  function emit(item: unknown, time: Time): boolean {
    if (typeof item === 'object' && use.isThenable(item)) use.refusePromise(item, use.WHO);
    push(item, time);
    if (attention[Attention.EndTurn] === 0) return true;
    if (mayPause) return false;
    if (attention[Attention.Attend] === 0) return true;
    flow.attend();
    return !out.isClosed();
  }

  function pause(items: Iterator<unknown>, { timestamp, watermark }: Time): void {
    rest = items;
    host.time = ownTime.set(timestamp, watermark);
    flow.endTurn();
  }

  function emitAll(items: Iterator<unknown>, time: Time): void {
    rest = items;
    for (let next = items.next(); !next.done; next = items.next()) {
      if (!emit(next.value, time)) return pause(items, time);
    }
    rest = undefined;
  }

  function goOn(): void {
    if (rest !== undefined) emitAll(rest, ownTime);
    while (rest === undefined && signals.length > 0) out.signal(...signals.shift()!);
  }

  return {
    push(value, time) {
      try {
        if (rest !== undefined) {
          mayPause = false;
          if (!out.isClosed()) goOn();
          if (rest !== undefined) return;
        }
        if (host.time !== time) host.time = time;
        const results = call(value, ctx);
        if (!Array.isArray(results)) return emitAll(use.iterate(results), time);
        for (let i = 0; i < results.length; i++) {
          if (!emit(results[i], time) && i + 1 < results.length)
            return pause(results.slice(i + 1).values(), time);
        }
      } catch (error) {
        throw fail(error);
      }
    },
    signal(kind, value) {
      if (rest === undefined) out.signal(kind, value);
      else if (!out.isClosed()) signals.push([kind, value]);
    },
    pending: () => rest !== undefined,
    resume() {
      mayPause = true;
      goOn();
    },
    close: () => rest?.return?.(),
  };
}

export function flatMapOperator(userFunction: unknown): OperatorDefinition {
  const fn = new CheckedFunction('flatMap', userFunction);
  return {
    name: 'Flat Map',
    ...fn.traits,
    // Its results may share parts, or be one object twice.
    keepsOutput: true,
    create(host) {
      const { ctx, lifecycle } = fn.attach(host);
      return closingFirst(host, specialise(flatMapKernel)(host, fn.call, ctx, helpers), lifecycle);
    },
  };
}
