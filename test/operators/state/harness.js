import { OperatorContext } from '#internal/operators/context.js';
import { keyed } from '#internal/operators/keyed.js';
import { processOperator } from '#internal/operators/per-record.js';

/** One subtask of an operator, with no threads or rings around it. */
export function hosted(definition, { subtaskIndex = 0, parallelism = 1 } = {}) {
  const output = [];
  const push = (value) => output.push(structuredClone(value));
  const flow = { attention: new Int32Array(2), time: new Float64Array(8), wake() {} };
  const context = new OperatorContext({ subtaskIndex, parallelism, flow, push, sides: new Map() });
  const out = { push, signal() {}, isClosed: () => false };
  const operator = definition.create({ context, flow, out, fail: (error) => error });
  return { context, operator, output };
}

/** A keyed process whose records are `[key, (ctx) => void]`. Its timers emit `[time, key]`. */
export function keyedSubtask() {
  const fn = {
    process: ([, act], ctx) => act(ctx),
    onTimer: (time, ctx) => ctx.emit([time, ctx.key]),
  };
  const subtask = hosted(keyed(processOperator(fn), ([key]) => key));
  return {
    ...subtask,
    withKey(key, act) {
      let result;
      subtask.operator.push([key, (ctx) => void (result = act(ctx))]);
      return result;
    },
    advance(watermark) {
      subtask.context.watermark = watermark;
      subtask.operator.onWatermark(watermark);
      return subtask.output.splice(0);
    },
  };
}

/** Moves state as a checkpoint does, from all the `old` subtasks to a new one. */
export function restored(target, ...old) {
  for (const [name, part] of target.context.savedParts) {
    const parts = old.map(({ context }) => context.savedParts.get(name));
    if (part.kind === 'subtask') part.restore(structuredClone(parts.map((from) => from.save())));
    else for (const from of parts) from.save((...entry) => part.restore(...structuredClone(entry)));
  }
  for (const { operator } of old) operator.close?.();
  return target;
}
