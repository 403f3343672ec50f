import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { checkFunction, checkOptions } from '../core/checks.js';
import { PlanError, show } from '../core/errors.js';
import type { Context } from '../operators/context.js';
import type { Host } from '../operators/host.js';
import type { Coordinator, CoordinatorSetup, SourceDefinition } from '../operators/operator.js';
import { UserContext } from '../operators/user-context.js';
import type { SavedValues } from '../state/subtask-states.js';
import type { BoundedOption } from './iterables.js';
import { IteratorSource } from './iterator-source.js';
import { Position } from './position.js';
import { cannotReplay, cannotResume } from './resuming.js';

/** Where one subtask stands, besides its `subtaskState`. */
interface Standing {
  readonly finished: boolean;
  /**
   * Left out until there has been a record. With 'before', the saved state is that of the last
   * `yield`. Only older checkpoints say 'after': theirs is `uncounted` records behind.
   */
  readonly sets?: 'before' | 'after';
  readonly uncounted?: number;
  /** The last record, in short. */
  readonly last?: string;
  /** The values that have changed from each record to the next. */
  readonly steady?: readonly string[];
}

const RULE = "Set the position before every yield, as in ctx.subtaskState('offset').set(next)";

export function functionSource(
  produce: (ctx: Context) => unknown,
  options: BoundedOption,
): SourceDefinition {
  checkFunction("fromSource's first argument", produce);
  checkOptions('fromSource', options, ['bounded']);
  return {
    name: 'Custom Source',
    subtasks: 'one-by-default',
    bounded: options.bounded,
    keepsOutput: true,
    coordinate: async (setup) => functionCoordinator(setup),
    create(host) {
      const ctx = new UserContext(host);
      return new (host.shared ? ResumingSource : FunctionSource)(host, () => produce(ctx));
    },
  };
}

function functionCoordinator(setup: CoordinatorSetup): Coordinator {
  const { parallelism, checkpointing } = setup;
  if (!checkpointing) return { shared: undefined };
  const saved = (setup.restored ?? [{ finished: false }]) as readonly Standing[];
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

/** Its `ctx.signal` is also aborted when no more records are wanted, as after `stop()` or `take`. */
class FunctionSource extends IteratorSource {
  readonly #abort = new AbortController();

  constructor(host: Host, produce: () => unknown) {
    super(host, produce);
    host.signal.addEventListener('abort', () => this.#abort.abort());
    setMaxListeners(0, (host.signal = this.#abort.signal));
  }

  override async close(): Promise<void> {
    const closing = super.close();
    if (!this.done) this.#abort.abort();
    await closing.catch((error: Error | undefined) => {
      if (error?.name !== 'AbortError') throw error;
    });
  }
}

/**
 * A `fromSource` under checkpoints. A record's position is what `subtaskState` holds at its `yield`,
 * and each record must have a new one. A checkpoint saves the last record's. So if a resumed function
 * yields at that same position, the record is the last one again, and is passed over.
 */
class ResumingSource extends FunctionSource {
  readonly #host: Host;
  readonly #position: Position;
  readonly #before: Standing;
  #steady: readonly string[] | undefined;
  #yields = 0;
  /** Whether a record of this run has been pushed. */
  #pushed = false;
  #last: unknown;
  /** What a checkpoint saves in place of the position, whose objects the function may be changing. */
  #frozen: [SavedValues | undefined] | undefined;

  constructor(host: Host, produce: () => unknown) {
    const before = (host.shared as Standing[])[host.subtaskIndex];
    super(host, before.finished ? () => [] : produce);
    this.done = before.finished;
    this.#host = host;
    this.#position = new Position(host.state.subtask);
    this.#before = before;
    this.#steady = before.steady;
    host.state.keep('subtask state', {
      kind: 'subtask',
      save: () => (this.done ? undefined : (this.#frozen ?? [this.#position.save()])[0]),
      restore: (saved) => host.state.subtask.restore(saved),
    });
  }

  override open(): void {
    this.#position.advance(this.#host.copy);
    this.#frozen = [this.#position.save()];
    super.open();
  }

  settlePosition(): Promise<unknown> | undefined {
    if (!this.isWaiting || this.#frozen !== undefined) return undefined;
    // A record that has been yielded arrives meanwhile, and then goes out before the barrier.
    return setImmediate().then(() => (this.#frozen = [this.#host.copy(this.#position.save())]));
  }

  note(): Standing {
    // Until the function goes on from its first record, it may yet ask for its state.
    if (this.#yields > 0 && (this.done || this.isWaiting)) this.#checkHasState();
    if (!this.#pushed) return { ...this.#before, finished: this.done };
    return { finished: this.done, sets: 'before', last: show(this.#last), steady: this.#steady };
  }

  protected override admit(record: unknown): boolean {
    // A sync function cannot run between turns, so nothing changes its objects before a barrier.
    this.#position.advance(this.isAsync ? this.#host.copy : (value) => value);
    if (++this.#yields <= (this.#before.uncounted ?? 0)) return false;
    if (this.#yields > 1) this.#checkMoved(record);
    else if (this.#before.sets === 'before' && this.#isRepeat(record)) return false;
    this.#frozen = undefined;
    this.#last = record;
    return (this.#pushed = true);
  }

  #checkMoved(record: unknown): void {
    const { moved } = this.#position;
    if (moved.length === 0) {
      this.#checkHasState();
      throw new PlanError(
        `The record ${show(record)} has the same position as the one before it, so a resumed job ` +
          `could not tell them apart. ${RULE}. Within a page, count the page's records too.`,
      );
    }
    const steady = (this.#steady ??= [...moved]);
    if (steady.some(this.#standsStill))
      this.#steady = steady.filter((name) => moved.includes(name));
  }

  /** For the first record of a resumed run. */
  #isRepeat(record: unknown): boolean {
    if (this.#position.moved.length === 0) return true;
    const { last, steady = this.#position.names } = this.#before;
    if (show(record) !== last || !steady.some(this.#standsStill)) return false;
    throw new PlanError(
      `The resumed source gave its last record, ${last}, again, with only a part of its subtaskState ` +
        `changed. ${RULE}, and delete the checkpoint folder to start again.`,
    );
  }

  readonly #standsStill = (name: string): boolean => !this.#position.moved.includes(name);

  #checkHasState(): void {
    if (this.#host.state.subtask.isUsed) return;
    throw cannotReplay('A fromSource that keeps no position', `${RULE}, and start from there`);
  }
}
