import { checkFunction, checkInteger } from '../core/checks.js';
import { PlanError } from '../core/errors.js';
import { Attention } from '../core/flow.js';
import { isThenable, refusePromise } from '../core/promises.js';
import { specialise } from '../core/specialise.js';
import type { Context } from '../operators/context.js';
import type { Host, Source, SourceDefinition } from '../operators/operator.js';

/** The indexes `next`, `next + step`, ... below `end`. */
interface Progression {
  next: number;
  readonly step: number;
  readonly end: number;
}

type Make = (index: number, ctx: Context) => unknown;

function progressionKernel(
  { context, flow: { attention }, out: { push } }: Host,
  range: Progression,
  make: Make,
  isPromise: typeof isThenable,
  refuse: typeof refusePromise,
): Source['poll'] {
  return (budget) => {
    const { step, end } = range;
    let index = range.next;
    let count = 0;
    while (index < end && count < budget) {
      const value = make(index, context);
      if (typeof value === 'object' && isPromise(value))
        refuse(value, 'The function given to generate');
      push(value);
      index += step;
      count++;
      if (attention[Attention.Return] !== 0) break;
    }
    range.next = index;
    return count;
  };
}

function progressionSource(
  name: string,
  make: Make,
  share: (subtask: number, parallelism: number) => Progression,
): SourceDefinition {
  return {
    name,
    subtasks: 'many',
    bounded: true,
    create(host) {
      const range = share(host.context.subtaskIndex, host.context.parallelism);
      const isPromise = specialise(isThenable);
      return {
        poll: specialise(progressionKernel)(host, range, make, isPromise, refusePromise),
        get done() {
          return range.next >= range.end;
        },
      };
    },
  };
}

/** Contiguous splits, the longer ones first, as Flink cuts them. */
export function sequenceSource(from: number, to: number): SourceDefinition {
  checkInteger("fromSequence's start", from);
  checkInteger("fromSequence's end", to);
  if (to < from) throw new PlanError(`fromSequence(${from}, ${to}) runs backwards. Swap the two.`);
  const count = to - from + 1;
  return progressionSource(
    'Sequence Source',
    (index) => index,
    (subtask, parallelism) => {
      const start = (split: number): number =>
        from + split * Math.floor(count / parallelism) + Math.min(split, count % parallelism);
      return { next: start(subtask), step: 1, end: start(subtask + 1) };
    },
  );
}

export function generatorSource(count: number, make: Make): SourceDefinition {
  if (count !== Infinity) checkInteger("generate's count", count, 0);
  checkFunction("generate's second argument", make);
  const definition = progressionSource('Generator Source', make, (subtask, parallelism) => ({
    next: subtask,
    step: parallelism,
    end: count,
  }));
  return { ...definition, bounded: count !== Infinity };
}
