import { types } from 'node:util';
import { PlanError, show } from '../core/errors.js';
import { promiseError } from '../core/promises.js';
import type { Context, OperatorContext, ProcessContext, TimerContext } from './context.js';
import type { Host, OperatorDefinition, Step } from './operator.js';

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

export type Call = (value: unknown, ctx: OperatorContext) => unknown;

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
  readonly #rich: Lifecycle<unknown, OperatorContext>;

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
    return this.#rich.onTimer ? { time: 'uses', bursts: true } : {};
  }

  lifecycle({ context, out, fail }: Host): Step {
    const rich = this.#rich;
    const beforeEmit = (): void => {
      const hasState = context.keepsRecords || Boolean(context.broadcastStates?.size());
      if (context.resumed && !hasState && !rich.stateless) throw fail(new Error(FORGETFUL));
      context.subtaskStates.spent = true;
    };
    context.keepUserState();
    context.onTimer = rich.onTimer?.bind(rich) as OperatorContext['onTimer'];
    return {
      open: () => rich.open?.(context),
      end() {
        context.currentKey = undefined;
        return rich.end && context.burst.during(out, () => rich.end!(context), beforeEmit);
      },
      close() {
        context.keyedStates.close();
        return rich.close?.();
      },
    };
  }
}
