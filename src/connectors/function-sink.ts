import { isThenable } from '../core/promises.js';
import { specialise } from '../core/specialise.js';
import { Backlog } from '../operators/backlog.js';
import type { Host, Operator, OperatorDefinition } from '../operators/operator.js';
import { type Call, CheckedFunction } from '../operators/user-function.js';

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
      ...specialise(sinkKernel)(host, fn.call, new Backlog(host), specialise(isThenable)),
    }),
  };
}
