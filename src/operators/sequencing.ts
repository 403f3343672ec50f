import { checkInteger } from '../core/checks.js';
import { Attention, Side } from '../core/flow.js';
import type { OperatorDefinition } from './operator.js';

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
  create: (host) => ({
    push: host.out.push,
    // Windows that the first stream closed are closed for the second too.
    pushRight: (value, { timestamp, watermark }) =>
      host.out.push(value, host.ownTime.set(timestamp, Math.max(watermark, host.watermark))),
  }),
};

export function takeOperator(count: number): OperatorDefinition {
  checkInteger("take's count", count, 0);
  return {
    name: 'Take',
    bounded: true,
    subtasks: 'one',
    create({ out, flow, state }) {
      let left = count;
      state.keep('taken', {
        kind: 'subtask',
        save: () => count - left,
        restore: ([taken]) => void (left = Math.max(0, count - (taken as number))),
      });
      return {
        push(value, time) {
          if (left === 0) return;
          if (--left === 0)
            flow.attention[Attention.EndTurn] = flow.attention[Attention.Attend] = 1;
          out.push(value, time);
        },
        isSated: () => left === 0,
      };
    },
  };
}
