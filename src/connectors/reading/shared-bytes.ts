import { type ByteSource, NOT_YET } from './block-cutter.js';
import { type BlockPlan, FileCursor } from './block-plan.js';
import { ByteWindow, GONE } from './byte-window.js';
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
    const filler = new FileCursor(plan, fileIndex).electFiller(subtaskIndex);
    this.#fileIndex = fileIndex;
    this.#window = new ByteWindow(plan.windows!, filler);
    this.#openOwn = () => new StreamBytes(open(), false, wake);
    this.#watch = watching(wake);
    if (filler === subtaskIndex) this.#fill(open());
  }

  read(target: Buffer, position: number): number {
    const { changes } = this.#window;
    const before = Atomics.load(changes, 0);
    const count = this.#window.read(this.#fileIndex, target, position);
    if (count === NOT_YET) this.#watch(changes, before);
    return count === GONE ? (this.#own ??= this.#openOwn()).read(target, position) : count;
  }

  close(): void {
    this.#closing.abort();
    this.#own?.close();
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
