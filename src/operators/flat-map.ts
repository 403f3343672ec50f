import { show } from '../core/errors.js';
import { Attention, type Signal, Time } from '../core/flow.js';
import { isThenable, refusePromise } from '../core/promises.js';
import { specialise } from '../core/specialise.js';
import { Backlog } from './backlog.js';
import type { Host, Operator, OperatorDefinition } from './operator.js';
import { type Call, CheckedFunction } from './user-function.js';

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

/** Unlike `process`, it can stop between two results, so an endless one needs no memory. */
function flatMapKernel(host: Host, call: Call, backlog: Backlog, use: typeof helpers): Operator {
  const { context, flow, out, fail } = host;
  const { attention, time } = flow;
  const { push } = out;
  const restTime = new Float64Array(Time.Slots);
  let rest: Iterator<unknown> | undefined;
  let paused = false;

  /** Returns whether to go on. */
  function emit(item: unknown): boolean {
    if (typeof item === 'object' && use.isThenable(item)) use.refusePromise(item, use.WHO);
    push(item);
    if (attention[Attention.Breathe] === 0) return true;
    flow.breathe();
    return !flow.held && !out.isClosed();
  }

  function pause(items: Iterator<unknown>): void {
    rest = items;
    restTime.set(time);
    paused = true;
  }

  function emitAll(items: Iterator<unknown>): void {
    // Kept where `close` finds it, so that a generator's `finally` runs after a failure.
    rest = items;
    for (let step = items.next(); !step.done; step = items.next()) {
      if (!emit(step.value)) return pause(items);
    }
    rest = undefined;
  }

  function expand(value: unknown): void {
    const results = call(value, context);
    if (!Array.isArray(results)) return emitAll(use.iterate(results));
    for (let i = 0; i < results.length; i++) {
      if (!emit(results[i])) return pause(results.slice(i + 1).values());
    }
  }

  const passSignal = (kind: Signal, value: number): void => out.signal(kind, value);

  return {
    push(value) {
      try {
        if (!paused) expand(value);
        else if (!out.isClosed()) backlog.addRecord(value);
      } catch (error) {
        throw fail(error);
      }
    },
    signal(kind, value) {
      if (!paused) passSignal(kind, value);
      else if (!out.isClosed()) backlog.addSignal(kind, value);
    },
    pending: () => paused,
    resume() {
      if (rest !== undefined) {
        time.set(restTime);
        emitAll(rest);
      }
      while (!flow.held && rest === undefined && !backlog.isEmpty)
        backlog.takeOne(expand, passSignal);
      paused = rest !== undefined || !backlog.isEmpty;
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
      const lifecycle = fn.lifecycle(host);
      const kernel = specialise(flatMapKernel)(host, fn.call, new Backlog(host), helpers);
      const close = (): unknown => {
        try {
          kernel.close?.();
        } catch (error) {
          host.fail(error);
        }
        return lifecycle.close?.();
      };
      return { ...lifecycle, ...kernel, close };
    },
  };
}
