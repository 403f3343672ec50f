import { isThenable } from '../core/promises.js';
import { specialise } from '../core/specialise.js';
import { Backlog } from '../operators/backlog.js';
import type { Context } from '../operators/context.js';
import type { Host, Operator, OperatorDefinition, Step } from '../operators/operator.js';
import { type Call, CheckedFunction } from '../operators/user-function.js';

/** What lets a rich sink commit together with checkpoints. Both may be async. */
export interface CommitHooks<Ctx = Context> {
  /**
   * Every record before checkpoint `id` has been written. Make them durable but not yet visible, and
   * note them in `ctx.subtaskState`. Also called after the last record.
   */
  onCheckpoint?(id: number, ctx: Ctx): unknown;
  /**
   * Every checkpoint up to `id` is safe, so what they noted may be made visible. A resumed run calls
   * it after `open`, so it must be harmless to repeat.
   */
  onCommit?(id: number, ctx: Ctx): unknown;
}

function commitSteps(hooks: CommitHooks, { context }: Host): Step {
  const step = (name: keyof CommitHooks): Step['beforeBarrier'] =>
    hooks[name] &&
    ((id) => {
      context.currentKey = undefined;
      return hooks[name]!(id, context);
    });
  return { beforeBarrier: step('onCheckpoint'), afterCheckpoint: step('onCommit') };
}

function sinkKernel(
  { context, flow, fail }: Host,
  call: Call,
  backlog: Backlog,
  isPromise: typeof isThenable,
): Operator {
  // A field, not a variable: the optimiser treats one that never changes as a constant.
  const state = { busy: false, writing: false };

  function written(): void {
    state.writing = false;
    flow.wake();
  }

  function write(value: unknown): void {
    const result = call(value, context);
    if (typeof result !== 'object' || !isPromise(result)) return;
    state.busy = state.writing = true;
    flow.hold();
    result.then(written, fail);
  }

  return {
    push(value) {
      try {
        if (state.busy) backlog.addRecord(value);
        else write(value);
      } catch (error) {
        throw fail(error);
      }
    },
    pending: () => state.busy,
    resume() {
      if (!state.busy) return;
      while (!state.writing && !backlog.isEmpty) backlog.takeOne(write, () => {});
      if (state.writing) flow.hold();
      else state.busy = false;
    },
  };
}

/** Calls the user's function for each record, waiting for each promise that it returns. */
export function functionSink(userFunction: unknown): OperatorDefinition {
  const fn = new CheckedFunction('addSink', userFunction, 'write');
  return {
    name: 'Function',
    ...fn.traits,
    waits: fn.isAsync,
    create: (host) => ({
      ...fn.lifecycle(host),
      ...commitSteps(userFunction as CommitHooks, host),
      ...specialise(sinkKernel)(host, fn.call, new Backlog(host), specialise(isThenable)),
    }),
  };
}
