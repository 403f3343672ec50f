import type { Host } from '../operators/host.js';
import type { Coordinator, CoordinatorSetup } from '../operators/operator.js';
import { IteratorSource } from './iterator-source.js';
import { cannotResume, checkUnchanged } from './resuming.js';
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
