import { type ByteSource, NOT_YET } from './block-cutter.js';
import { type BlockPlan, electFiller } from './block-plan.js';
import { ByteWindow, GONE } from './byte-window.js';
import { Convoy } from './convoy.js';
import { type ByteStream, StreamBytes } from './stream-bytes.js';
import { watching } from './word-watch.js';

/**
 * A file that must be unpacked or decoded from its start. The first subtask to open it does that for
 * all. One that needs bytes which have left the window, such as a CSV header, opens a stream of its own.
 */
export class SharedBytes implements ByteSource {
  readonly #fileIndex: number;
  readonly #window: ByteWindow;
  readonly #openOwn: () => StreamBytes;
  readonly #watch: ReturnType<typeof watching>;
  readonly #closing = new AbortController();
  readonly #convoy: Convoy | undefined;
  readonly #fills: boolean;
  #own: StreamBytes | undefined;

  constructor(
    plan: BlockPlan,
    fileIndex: number,
    subtaskIndex: number,
    open: () => ByteStream,
    wake: () => void,
  ) {
    // Reset first, so that the others never see what it held before.
    new ByteWindow(plan.windows!, subtaskIndex).reset(fileIndex);
    const filler = electFiller(plan, fileIndex, subtaskIndex);
    this.#fileIndex = fileIndex;
    this.#window = new ByteWindow(plan.windows!, filler);
    this.#openOwn = () => new StreamBytes(open(), false, wake);
    this.#watch = watching(wake);
    this.#convoy = plan.convoy && new Convoy(plan.convoy, subtaskIndex, fileIndex);
    this.#fills = filler === subtaskIndex;
    if (this.#fills) this.#fill(open());
  }

  read(target: Buffer, position: number): number {
    if (this.#own && this.#convoy) return this.#own.read(target, position);
    const { changes } = this.#window;
    const before = Atomics.load(changes, 0);
    const needed = this.#convoy?.reach(position) ?? position;
    let count = this.#window.read(this.#fileIndex, target, position, needed);
    if (count === 0 || count === GONE) this.#leave();
    // The filler's window goes to its next file, so it leaves last.
    if (count === 0 && this.#fills && this.#convoy?.hasPassed === false) count = NOT_YET;
    if (count === NOT_YET) this.#watch(changes, before);
    return count === GONE ? (this.#own ??= this.#openOwn()).read(target, position) : count;
  }

  close(): void {
    this.#leave();
    this.#closing.abort();
    this.#own?.close();
  }

  #leave(): void {
    this.#convoy?.leave();
    if (this.#convoy && !this.#fills) this.#window.wakeAll();
  }

  #fill({ chunks, close }: ByteStream): void {
    const { signal } = this.#closing;
    signal.addEventListener('abort', () => {
      this.#window.abandon();
      close();
    });
    // The readers meet the error again in streams of their own, after the records that come before it.
    this.#window.fill(chunks, signal).catch(() => this.#closing.abort());
  }
}
