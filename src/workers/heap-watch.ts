import { getHeapStatistics } from 'node:v8';
import { resourceLimits } from 'node:worker_threads';
import { clockMs } from '../core/clock.js';
import { sum } from '../core/numbers.js';
import type { Host } from '../operators/host.js';
import { collectGarbage, MB, oldHeapMb } from './garbage.js';

const CHECK_MS = 4;
/** After a collection the heap may grow by this share of the limit before the next is forced. */
const SLACK = 1 / 8;

/** What one worker may hold, in megabytes. */
export interface HeapBudget {
  readonly limitMb: number;
  /** For all of the job's workers together. */
  readonly machineMb: number;
  /** By worker: the size of its heap, garbage included. */
  readonly used: Int32Array;
  /** By worker: what was left after its last forced collection. */
  readonly live: Int32Array;
  readonly index: number;
}

/** Notices that a worker holds too much, while there is still room to say so. V8 would abort the process. */
export class HeapWatch {
  readonly #budget: HeapBudget;
  readonly #limitMb: number;
  #checkedAt = 0;

  constructor(budget: HeapBudget) {
    this.#budget = budget;
    // Node's --max-old-space-size overrides the room that the pool asks for.
    const roomMb =
      getHeapStatistics().heap_size_limit / MB - (resourceLimits.maxYoungGenerationSizeMb ?? 0);
    this.#limitMb = Math.min(budget.limitMb, Math.floor(roomMb / 2));
    budget.live[budget.index] = 0;
  }

  /** Says what is wrong, if anything is. Cheap enough to call all the time. */
  check(): Excess | undefined {
    const now = clockMs();
    if (now - this.#checkedAt < CHECK_MS) return undefined;
    this.#checkedAt = now;
    const { used, live, index, machineMb } = this.#budget;
    const heapMb = (used[index] = oldHeapMb());
    live[index] = Math.min(live[index], heapMb);
    const crowded = sum(used) > machineMb;
    if (heapMb <= this.#limitMb && !crowded) return undefined;
    if (heapMb < live[index] + Math.min(this.#limitMb, machineMb / used.length) * SLACK) {
      return undefined;
    }
    collectGarbage();
    used[index] = live[index] = oldHeapMb();
    return this.#excess(live[index], sum(live));
  }

  #excess(ownMb: number, totalMb: number): Excess | undefined {
    const { limitMb, machineMb, live } = this.#budget;
    if (ownMb > this.#limitMb) {
      const raise =
        this.#limitMb < limitMb
          ? "Node's --max-old-space-size, which caps the option maxHeapMb at half its value"
          : 'the option maxHeapMb (--max-heap-mb)';
      return {
        problem: `its thread holds ${ownMb} MB, and the limit is ${this.#limitMb} MB`,
        remedy: `Keep less, spread the keys over more subtasks, or raise ${raise}.`,
      };
    }
    // A worker that holds little leaves the report to one that holds much.
    if (totalMb <= machineMb || ownMb * live.length < totalMb) return undefined;
    return {
      problem: `its thread holds ${ownMb} MB and the job's threads ${totalMb} MB together, but this machine can spare ${machineMb} MB`,
      remedy: 'Keep less, or use a machine with more memory. A higher maxHeapMb would not help.',
    };
  }
}

export interface Excess {
  readonly problem: string;
  readonly remedy: string;
}

/** Blames the operator with the most state or, if none has any, those that run the user's code. */
export function explainExcess(
  { problem, remedy }: Excess,
  hosts: readonly Host[],
): { error: Error; operator: string; host: Host } {
  const sizes = hosts.map(({ state }) => state.entryCount);
  const most = Math.max(...sizes);
  const users = hosts.filter(({ state }) => state.parts.has('subtask state'));
  const suspects = (users.length > 0 ? users : hosts).map(({ name }) => name).join(', ');
  const operator = most > 0 ? hosts[sizes.indexOf(most)].name : suspects;
  const state =
    most > 0
      ? `The state of ${operator} has ${most.toLocaleString('en-US')} ${most === 1 ? 'entry' : 'entries'}` +
        (users.length > 0 ? `; the variables of ${suspects} count too.` : '.')
      : `Its state has 0 entries, so look at what the variables of ${suspects} keep.`;
  const host = most > 0 ? hosts[sizes.indexOf(most)] : (users[0] ?? hosts[0]);
  return { error: outOfMemory(`${problem}. ${state} ${remedy}`), operator, host };
}

export function outOfMemory(detail: string): Error {
  const error = new RangeError(`Out of heap memory: ${detail}`);
  return Object.assign(error, { code: 'ERR_WORKER_OUT_OF_MEMORY' });
}
