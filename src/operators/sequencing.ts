import { checkInteger } from '../core/checks.js';
import { Attention, Time } from '../core/flow.js';
import { type OperatorDefinition, Side } from './operator.js';

// Operators that change no record. All have one subtask, since each is about a stream as a whole.

/** Its edge does the merging. */
export const inOrderOperator: OperatorDefinition = {
  name: 'In Order',
  subtasks: 'one',
  create: ({ out }) => ({ push: out.push }),
};

/** Its gate holds the second input back. */
export const concatOperator: OperatorDefinition = {
  name: 'Concat',
  subtasks: 'one',
  readsFirst: Side.Left,
  continuesTime: true,
  create: ({ out: { push }, flow: { time }, context }) => ({
    push,
    pushRight(value) {
      // Windows that the first stream closed are closed for the second too.
      if (time[Time.Stamp] < context.watermark) time[Time.Stamp] = context.watermark;
      push(value);
    },
  }),
};

export function takeOperator(count: number): OperatorDefinition {
  checkInteger("take's count", count, 0);
  return {
    name: 'Take',
    bounded: true,
    subtasks: 'one',
    create({ out, flow, context }) {
      let left = count;
      context.keep('taken', {
        kind: 'subtask',
        save: () => count - left,
        restore: ([taken]) => void (left = Math.max(0, count - (taken as number))),
      });
      return {
        push(value) {
          if (left === 0) return;
          if (--left === 0)
            flow.attention[Attention.Return] = flow.attention[Attention.Breathe] = 1;
          out.push(value);
        },
        isSated: () => left === 0,
      };
    },
  };
}
