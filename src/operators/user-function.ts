import { types } from 'node:util';
import { PlanError, show } from '../core/errors.js';
import { NO_TIME } from '../core/flow.js';
import { isThenable, promiseError } from '../core/promises.js';
import type { Context, ProcessContext, TimerContext } from './context.js';
import type { Host } from './host.js';
import type { Operator, OperatorDefinition } from './operator.js';
import { UserContext } from './user-context.js';

/** What a rich function may have beside its main method. */
export interface Lifecycle<Out = never, Ctx = Context> {
  /** Before the first record. May be async. */
  open?(ctx: Ctx): unknown;
  /** On a keyed stream, when one of the key's timers is due. May emit. */
  onTimer?(timestamp: number, ctx: Ctx & TimerContext<Out>): unknown;
  /** After the last record. May emit. */
  end?(ctx: Ctx & ProcessContext<Out>): unknown;
  /** Says that `end` needs nothing from earlier records, so that it may emit in a resumed run. */
  readonly stateless?: boolean;
  /** Last of all, also after a failure. May be async. */
  close?(): unknown;
}

/** A plain function, or a rich one: an object with that function as the method `Name`. */
export type UserFunction<Name extends string, Fn, Out = never, Ctx = Context> =
  Fn | (Lifecycle<Out, Ctx> & Record<Name, Fn>);

export type Call = (value: unknown, ctx: UserContext) => unknown;

const FORGETFUL =
  'The job was resumed from a checkpoint, and this function emits from end() though it saves no state. ' +
  'What it kept in variables of its own before the checkpoint is gone. Keep that in ctx.subtaskState, ' +
  'and delete the checkpoint folder to start again. If end() needs nothing from earlier records, ' +
  'give the function object the field stateless: true, and run the job again.';

/** A user's function, checked and with both forms made alike. */
export class CheckedFunction {
  readonly call: Call;
  readonly isAsync: boolean;
  /** For a promise that `call` returned. */
  readonly refusePromise: (promise: PromiseLike<unknown>) => never;
  readonly #rich: Lifecycle<unknown, UserContext>;

  constructor(operator: string, fn: unknown, method = operator) {
    const rich =
      typeof fn === 'object' && fn !== null ? (fn as Record<string, unknown>) : undefined;
    const main = rich ? rich[method] : fn;
    if (typeof main !== 'function') {
      throw new PlanError(
        `${operator} takes a function, or an object with a ${method}() method, but got ${show(fn)}.`,
      );
    }
    this.call = (rich ? main.bind(rich) : main) as Call;
    this.isAsync = types.isAsyncFunction(main) && !types.isGeneratorFunction(main);
    this.refusePromise = (promise) => {
      throw promiseError(promise, `The function given to ${operator}`);
    };
    this.#rich = rich ?? {};
  }

  /** What the function adds to its operator's definition. */
  get traits(): Pick<OperatorDefinition, 'time' | 'bursts'> {
    return this.#rich.onTimer ? { time: 'uses', bursts: 'freely' } : {};
  }

  /** Gives the function's `ctx` in one subtask, and the part of its operator that calls its hooks. */
  attach(host: Host, emits = false): { ctx: UserContext; lifecycle: Hooks } {
    const rich = this.#rich;
    const ctx = new UserContext(host, emits || rich.onTimer !== undefined);
    const { state, burst } = host;
    const refuseIfForgetful = (): void => {
      const hasState = state.subtask.isUsed || Boolean(state.broadcast?.size());
      if (state.isResumed && !hasState && !rich.stateless) throw host.fail(new Error(FORGETFUL));
    };
    const beforeEmit = (): void => {
      refuseIfForgetful();
      state.subtask.spent = true;
    };
    const lifecycle: Hooks = {
      open: () => rich.open?.(ctx),
      onTimer: rich.onTimer && ((timestamp) => rich.onTimer!(timestamp, ctx as never)),
      end() {
        const { end } = rich;
        if (end === undefined) return undefined;
        state.keys.select(undefined);
        host.time = NO_TIME;
        const work = burst.during(() => end.call(rich, ctx), beforeEmit);
        // If all its records came before the checkpoint, it has nothing left to give itself away by.
        if (end.length === 0 || !/\bemit(To)?\b/.test(String(end))) return work;
        return isThenable(work) ? work.then(refuseIfForgetful) : refuseIfForgetful();
      },
      close() {
        state.keyed.close();
        return rich.close?.();
      },
    };
    return { ctx, lifecycle };
  }
}

type Hooks = Pick<Operator, 'open' | 'onTimer' | 'end' | 'close'>;

/** Joins an operator to its function's hooks. Its own `close` comes before the function's. */
export function closingFirst(host: Host, operator: Operator, hooks: Hooks): Operator {
  function close(): unknown {
    try {
      operator.close!();
    } catch (error) {
      host.fail(error);
    }
    return hooks.close!();
  }
  return { ...hooks, ...operator, close };
}
