import { NO_TIME } from '#internal/core/flow.js';
import { keyed } from '#internal/operators/keyed.js';
import { processOperator } from '#internal/operators/per-record.js';
import { UserContext } from '#internal/operators/user-context.js';
import { advanceTime } from '#internal/task/hosted.js';
import { handHost } from '../support/host.js';

/** One subtask of an operator, with no threads or rings around it. */
export function hosted(definition, { subtaskIndex = 0, parallelism = 1 } = {}) {
  const output = [];
  const push = (value) => output.push(structuredClone(value));
  const host = handHost({ subtaskIndex, parallelism, out: { push } });
  const operator = definition.create(host);
  return {
    host,
    operator,
    output,
    get context() {
      return new UserContext(host);
    },
  };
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
      subtask.operator.push([key, (ctx) => void (result = act(ctx))], NO_TIME);
      return result;
    },
    advance(watermark) {
      advanceTime(subtask, watermark);
      return subtask.output.splice(0);
    },
  };
}

/** Moves state as a checkpoint does, from all the `old` subtasks to a new one. */
export function restored(target, ...old) {
  for (const [name, part] of target.host.state.parts) {
    const parts = old.map(({ host }) => host.state.parts.get(name));
    if (part.kind === 'subtask') part.restore(structuredClone(parts.map((from) => from.save())));
    else for (const from of parts) from.save((...entry) => part.restore(...structuredClone(entry)));
  }
  for (const { operator } of old) operator.close?.();
  return target;
}
