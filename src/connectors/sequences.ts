import { checkFunction, checkInteger } from '../core/checks.js';
import { PlanError } from '../core/errors.js';
import { Attention, Signal } from '../core/flow.js';
import { isThenable, refusePromise } from '../core/promises.js';
import { SharedLock } from '../core/shared-lock.js';
import { specialise } from '../core/specialise.js';
import type { Context } from '../operators/context.js';
import type { Host, Source, SourceDefinition } from '../operators/operator.js';

/** The indexes `next`, `next + step`, ... below `end`. */
interface Progression {
  next: number;
  readonly step: number;
  end: number;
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

const LARGEST_CHUNK = 1024;

const enum Claim {
  /** Slot 0 holds the lock. */
  Index = 1,
  Chunk,
  Slots,
}

/** Under `inOrder`, the subtasks take turns to claim the next few indexes. */
function chunkedSource(
  host: Host,
  whole: Progression,
  pollOver: (range: Progression) => Source['poll'],
): Source {
  const claims = new Float64Array(host.shared as SharedArrayBuffer);
  const lock = new SharedLock(new Int32Array(claims.buffer));
  const range: Progression = { next: 0, step: 1, end: 0 };
  const poll = pollOver(range);
  let chunk = 0;
  let done = false;

  function claim(size: number): void {
    lock.acquire(1, () => host.flow.breathe());
    // Rounding gives a small integer back; as a float it would slow all the user's arithmetic.
    range.next = Math.round(whole.next + claims[Claim.Index]);
    range.end = Math.min(range.next + size, whole.end);
    done = range.next >= range.end;
    claims[Claim.Index] += size;
    chunk = claims[Claim.Chunk]++;
    lock.release();
  }

  return {
    poll(budget) {
      if (range.next >= range.end) {
        claim(Math.min(budget, LARGEST_CHUNK));
        if (done) return 0;
        host.out.signal(Signal.ChunkStart, chunk);
      }
      const count = poll(budget);
      if (range.next >= range.end) host.out.signal(Signal.ChunkEnd, chunk);
      return count;
    },
    get done() {
      return done;
    },
    get midChunk() {
      return range.next < range.end;
    },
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
    coordinate: async ({ ordered }) => ({
      shared: ordered ? new SharedArrayBuffer(Claim.Slots * 8) : undefined,
    }),
    create(host) {
      const pollOver = (range: Progression): Source['poll'] =>
        specialise(progressionKernel)(host, range, make, specialise(isThenable), refusePromise);
      if (host.shared) return chunkedSource(host, share(0, 1), pollOver);
      const range = share(host.context.subtaskIndex, host.context.parallelism);
      return {
        poll: pollOver(range),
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
