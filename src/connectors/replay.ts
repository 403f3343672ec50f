import { setImmediate } from 'node:timers/promises';
import type { Coordinator, CoordinatorSetup, Host } from '../operators/operator.js';
import { IteratorSource } from './iterator-source.js';
import { cannotReplay, cannotResume, checkUnchanged } from './resuming.js';
import { shareRead } from './share-read.js';

/** For a source of one subtask that gives the same records in every run. `what` describes them. */
export function countingCoordinator(
  setup: CoordinatorSetup,
  what: string,
  size?: number,
): Coordinator {
  const saved = setup.restored as { what: string; count: number } | undefined;
  checkUnchanged(saved, what);
  const before = saved?.count ?? 0;
  return {
    shared: before,
    save: ([count]) => ({ what, count }),
    progress: (records) => shareRead(before + records, size),
  };
}

/** Resumes by passing over the records that earlier runs pushed. */
export class CountingSource extends IteratorSource {
  readonly #pushedBefore: number;
  #count = 0;

  constructor(host: Host, records: unknown, pushedBefore: number) {
    super(host, () => records);
    this.#pushedBefore = pushedBefore;
  }

  note(): number {
    return Math.max(this.#count, this.#pushedBefore);
  }

  protected override admit(): boolean {
    return ++this.#count > this.#pushedBefore;
  }

  protected override exhausted(): void {
    if (this.#count >= this.#pushedBefore) return;
    throw cannotResume(
      `a source had given ${this.#pushedBefore} records, and now has ${this.#count}`,
    );
  }
}

/** Where one subtask of a `fromSource` stands, besides its `subtaskState`. */
interface Standing {
  readonly finished: boolean;
  /**
   * Whether the function sets its state before it yields the record that the state counts, or
   * after. Its first record decides.
   */
  readonly sets?: 'before' | 'after';
  /** How many records were pushed that the state does not count yet. */
  readonly uncounted: number;
}

const UNSTARTED: Standing = { finished: false, uncounted: 0 };

export function functionCoordinator(setup: CoordinatorSetup): Coordinator {
  const { parallelism, checkpointing } = setup;
  if (!checkpointing) return { shared: undefined };
  const saved = (setup.restored ?? [UNSTARTED]) as readonly Standing[];
  const alike =
    saved.every(({ finished }) => finished) ||
    saved.every(({ finished, sets }) => !finished && !sets);
  if (saved.length !== parallelism && !alike) {
    throw cannotResume(
      `a fromSource had setParallelism(${saved.length}), and the positions of its subtasks ` +
        `cannot be shared out among ${parallelism}`,
    );
  }
  return {
    shared: Array.from({ length: parallelism }, (_, subtask) => saved[subtask] ?? saved[0]),
    save: (notes) => notes,
  };
}

/** A `fromSource` under checkpoints. Keeps the saved state in step with the records pushed. */
export class ResumingSource extends IteratorSource {
  readonly #host: Host;
  readonly #states: Host['context']['subtaskStates'];
  #sets: Standing['sets'];
  #toSkip: number;
  /** The records that have come since the state had been set `#writes` times. */
  #sinceWrite = 0;
  #writes = 0;
  #records = 0;
  /** The state as of the last record, while the function may have set it for the next. */
  #pinned: { readonly state: unknown } | undefined;

  constructor(host: Host, produce: () => unknown) {
    const { context } = host;
    const standing = (host.shared as Standing[])[context.subtaskIndex];
    super(host, standing.finished ? () => [] : produce);
    this.done = standing.finished;
    this.#host = host;
    this.#states = context.subtaskStates;
    this.#sets = standing.sets;
    this.#toSkip = standing.uncounted;
    context.keep('subtask state', {
      kind: 'subtask',
      save: () => (this.done ? undefined : this.#pinned ? this.#pinned.state : this.#states.save()),
      restore: (saved) => this.#states.restore(saved),
    });
  }

  override open(): Promise<void> {
    this.#writes = this.#states.writes;
    this.pulling();
    return super.open();
  }

  /** The function may change its state in place, which a pin does not hold off until it is copied. */
  async beforeBarrier(): Promise<void> {
    if (this.#pinned === undefined) return;
    // Lets a record that has been yielded arrive.
    await setImmediate();
    this.pushArrived();
    this.#pinned &&= this.#host.copy(this.#pinned);
  }

  note(): Standing {
    // Until the function goes on from its first record, it may yet ask for its state.
    const hadChance = this.#records > 1 || (this.#records > 0 && (this.done || this.isPulling));
    if (hadChance && !this.#host.context.keepsRecords) {
      throw cannotReplay(
        'A fromSource that keeps no position',
        "Keep its offset in ctx.subtaskState('offset') and start from there",
      );
    }
    const lags = this.#sets === 'after' && this.#writes === this.#states.writes;
    const uncounted = this.#toSkip + (lags ? this.#sinceWrite : 0);
    return { finished: this.done, sets: this.#sets, uncounted };
  }

  protected override pulling(): void {
    if (this.#sets !== 'after') this.#pinned ??= { state: this.#states.save() };
  }

  protected override admit(): boolean {
    const { writes } = this.#states;
    const written = writes !== this.#writes;
    this.#sets ??= written ? 'before' : 'after';
    this.#sinceWrite = written ? 1 : this.#sinceWrite + 1;
    this.#writes = writes;
    this.#pinned = undefined;
    this.#records++;
    if (this.#toSkip === 0) return true;
    this.#toSkip--;
    return false;
  }
}
