import type { Time } from '../core/flow.js';
import { isThenable } from '../core/promises.js';
import { specialise } from '../core/specialise.js';
import type { Context } from '../operators/context.js';
import type { Host } from '../operators/host.js';
import type { Operator, OperatorDefinition, OperatorLife } from '../operators/operator.js';
import type { UserContext } from '../operators/user-context.js';
import { type Call, CheckedFunction, closingFirst } from '../operators/user-function.js';
import { RecordQueue } from '../records/record-queue.js';

const enum Backlog {
  BatchRecords = 256,
  MemoryBytes = 1 << 24,
}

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

function commitCalls(hooks: CommitHooks, host: Host, ctx: UserContext): OperatorLife {
  const caller = (name: keyof CommitHooks): OperatorLife['beforeBarrier'] =>
    hooks[name] &&
    ((id) => {
      host.state.keys.select(undefined);
      return hooks[name]!(id, ctx);
    });
  return { beforeBarrier: caller('onCheckpoint'), afterCheckpoint: caller('onCommit') };
}

function sinkKernel(
  host: Host,
  call: Call,
  ctx: UserContext,
  /** What came during a write, from a sender that could not stop at once. */
  backlog: RecordQueue,
  isPromise: typeof isThenable,
): Operator {
  const { flow, fail } = host;
  // A field, not a variable: the optimiser treats one that never changes as a constant.
  const state = { busy: false, writing: false };

  function written(): void {
    state.writing = false;
    flow.goOn();
  }

  function write(value: unknown, time: Time): void {
    if (host.time !== time) host.time = time;
    const result = call(value, ctx);
    if (typeof result !== 'object' || !isPromise(result)) return;
    state.busy = state.writing = true;
    // The sender will reuse `time` while the function is still at work.
    host.time = host.ownTime.set(time.timestamp, time.watermark);
    flow.hold();
    // A thenable of the user's own might call back at once.
    Promise.resolve(result).then(written, fail);
  }

  return {
    push(value, time) {
      try {
        if (!state.busy) write(value, time);
        else if (backlog.add(host.copy(value), time) === Backlog.BatchRecords) backlog.pack();
      } catch (error) {
        throw fail(error);
      }
    },
    pending: () => state.busy,
    resume() {
      if (!state.busy) return;
      while (!state.writing && backlog.size > 0) write(backlog.take(), backlog.time);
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
    create(host) {
      const { ctx, lifecycle } = fn.attach(host);
      const backlog = new RecordQueue(host.classes, Backlog.MemoryBytes);
      const sink = specialise(sinkKernel)(host, fn.call, ctx, backlog, specialise(isThenable));
      const commits = commitCalls(userFunction as CommitHooks, host, ctx);
      return closingFirst(host, { ...sink, ...commits, close: () => backlog.clear() }, lifecycle);
    },
  };
}
