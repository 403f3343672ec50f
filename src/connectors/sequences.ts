import { checkFunction, checkInteger } from '../core/checks.js';
import { PlanError } from '../core/errors.js';
import { Attention, Signal } from '../core/flow.js';
import { isThenable, refusePromise } from '../core/promises.js';
import { SharedLock } from '../core/shared-lock.js';
import { specialise } from '../core/specialise.js';
import type { Context } from '../operators/context.js';
import type { Host } from '../operators/host.js';
import type {
  Coordinator,
  CoordinatorSetup,
  Source,
  SourceDefinition,
} from '../operators/operator.js';
import { UserContext } from '../operators/user-context.js';
import { shareRead } from './share-read.js';
import { cannotResume, checkUnchanged } from './resuming.js';
import { contiguous, interleaved, type Sharing, type Work } from './sequence-shares.js';
import { horizonOf, isDone, type Progression, type Strides } from './strides.js';

type Make = (index: number, ctx: Context) => unknown;

function progressionKernel(
  { flow: { attention }, out: { push }, state: { subtask }, copy, time }: Host,
  ctx: Context,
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
      let value = make(index, ctx);
      if (typeof value === 'object') {
        if (isPromise(value)) refuse(value, 'The function given to generate');
        if (subtask.isUsed) value = copy(value);
      }
      push(value, time);
      index += step;
      count++;
      if (attention[Attention.EndTurn] !== 0) break;
    }
    range.next = index;
    return count;
  };
}

const LARGEST_CHUNK = 1024;
/** In one turn, so that the subtask stays responsive. */
const MOST_SKIPPED = 1 << 16;
const NOTHING: Progression = { next: 0, step: 1, end: 0 };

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
  memory: SharedArrayBuffer,
  pollOver: (range: Progression) => Source['poll'],
): Source {
  const claims = new Float64Array(memory);
  const lock = new SharedLock(new Int32Array(claims.buffer));
  const range: Progression = { next: 0, step: 1, end: 0 };
  const poll = pollOver(range);
  let chunk = 0;
  let done = false;
  let pushedTo = whole.next;

  function claim(size: number): void {
    lock.acquire(1, () => host.flow.attend());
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
      pushedTo = range.next;
      if (range.next >= range.end) host.out.signal(Signal.ChunkEnd, chunk);
      return count;
    },
    note: () => pushedTo,
    get done() {
      return done;
    },
    get owesRecords() {
      return range.next < range.end;
    },
  };
}

/** Passes over the indexes of `range` that are done. */
function skipping(
  host: Host,
  range: Progression,
  done: Strides,
  poll: Source['poll'],
): Source['poll'] {
  const horizon = Math.min(horizonOf(done), range.end);
  return (budget) => {
    if (range.next >= horizon) return poll(budget);
    let count = 0;
    for (let left = MOST_SKIPPED; left > 0 && count < budget && range.next < horizon; left--) {
      if (isDone(done, range.next)) range.next += range.step;
      else count += poll(1);
      if (host.flow.attention[Attention.EndTurn] !== 0) break;
    }
    if (count === 0) host.flow.wake();
    return count;
  };
}

/** A subtask works through its own share. */
function shareSource(
  host: Host,
  { shares, done }: Work,
  pollOver: (range: Progression) => Source['poll'],
): Source {
  const [first = NOTHING, ...later] = shares[host.subtaskIndex];
  // Rounding gives small integers back, which a checkpoint or a message may have made floats.
  const range = { next: Math.round(first.next), step: first.step, end: first.end };
  const poll = skipping(host, range, done, pollOver(range));
  return {
    poll(budget) {
      if (range.next >= range.end) Object.assign(range, later.shift());
      return poll(budget);
    },
    note: () => [{ ...range }, ...later],
    get done() {
      return range.next >= range.end && later.length === 0;
    },
  };
}

interface SequencePlan extends Work {
  /** Under `inOrder`, where all subtasks claim from the one share. */
  readonly claims?: SharedArrayBuffer;
}

function coordinate<Position>(
  what: string,
  sharing: Sharing<Position>,
  { ordered, parallelism, restored }: CoordinatorSetup,
): Coordinator {
  const saved = restored as { what: string; position: Position } | undefined;
  checkUnchanged(saved, what);
  const { shares, done } = sharing.share(saved?.position, ordered ? 1 : parallelism);
  const save = (left: readonly unknown[]): unknown => ({
    what,
    position: sharing.positionOf(left as Progression[][], done),
  });
  const left = shares
    .flat()
    .reduce((sum, { next, step, end }) => sum + Math.max(0, Math.ceil((end - next) / step)), 0);
  const progress: Coordinator['progress'] = (records) => shareRead(records, left);
  if (!ordered) return { shared: { shares, done }, save, progress };
  const [whole = NOTHING, ...later] = shares[0];
  if (later.length > 0 || done.length > 0) throw cannotResume(`inOrder was added after ${what}`);
  return {
    shared: { shares: [[whole]], done, claims: new SharedArrayBuffer(Claim.Slots * 8) },
    progress,
    // The chunks before a barrier have no gaps between them.
    save: (ends) => save([[{ ...whole, next: Math.max(...(ends as number[])) }]]),
  };
}

function progressionSource<Position>(
  name: string,
  what: string,
  make: Make,
  sharing: Sharing<Position>,
): SourceDefinition {
  return {
    name,
    subtasks: 'many',
    bounded: true,
    coordinate: async (setup) => coordinate(what, sharing, setup),
    create(host) {
      const ctx = new UserContext(host);
      const pollOver = (range: Progression): Source['poll'] =>
        specialise(progressionKernel)(
          host,
          ctx,
          range,
          make,
          specialise(isThenable),
          refusePromise,
        );
      const plan = host.shared as SequencePlan;
      return plan.claims
        ? chunkedSource(host, plan.shares[0][0], plan.claims, pollOver)
        : shareSource(host, plan, pollOver);
    },
  };
}

export function sequenceSource(from: number, to: number): SourceDefinition {
  checkInteger("fromSequence's start", from);
  checkInteger("fromSequence's end", to);
  if (to < from) throw new PlanError(`fromSequence(${from}, ${to}) runs backwards. Swap the two.`);
  const what = `fromSequence(${from}, ${to})`;
  return progressionSource('Sequence Source', what, (index) => index, contiguous(from, to + 1));
}

export function generatorSource(count: number, make: Make): SourceDefinition {
  if (count !== Infinity) checkInteger("generate's count", count, 0);
  checkFunction("generate's second argument", make);
  const what = `generate(${count})`;
  const definition = progressionSource('Generator Source', what, make, interleaved(count));
  return { ...definition, bounded: count !== Infinity };
}
