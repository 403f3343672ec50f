import { type ByteSource, NOT_YET } from './block-cutter.js';

const QUIET_MS = 20;

export interface ByteStream {
  readonly chunks: AsyncIterable<Buffer>;
  readonly close: () => void;
}

/** Bytes that arrive in order and in their own time. Those before a read's position are dropped. */
export class StreamBytes implements ByteSource {
  quiet: boolean | undefined;
  readonly close: () => void;
  readonly #chunks: AsyncIterator<Buffer>;
  readonly #wake: () => void;
  readonly #quietTimer: NodeJS.Timeout | undefined;
  #chunk: Buffer = Buffer.alloc(0);
  #chunkOffset = 0;
  #waiting = false;
  #ended = false;
  #failure: unknown;

  constructor({ chunks, close }: ByteStream, pipe: boolean, wake: () => void) {
    this.#chunks = chunks[Symbol.asyncIterator]();
    this.#wake = wake;
    this.close = () => {
      clearTimeout(this.#quietTimer);
      close();
    };
    if (!pipe) return;
    this.quiet = false;
    this.#quietTimer = setTimeout(() => {
      this.quiet = this.#waiting;
      wake();
    }, QUIET_MS);
  }

  read(target: Buffer, position: number): number {
    const start = position - this.#chunkOffset;
    if (start < this.#chunk.length) return this.#chunk.copy(target, 0, start);
    if (this.#failure !== undefined) throw this.#failure;
    if (this.#ended) return 0;
    if (!this.#waiting) void this.#fetch();
    return NOT_YET;
  }

  async #fetch(): Promise<void> {
    this.#waiting = true;
    this.#quietTimer?.refresh();
    try {
      const step = await this.#chunks.next();
      if (step.done) this.#ended = true;
      else {
        this.#chunkOffset += this.#chunk.length;
        this.#chunk = step.value;
      }
    } catch (error) {
      this.#failure = error;
    }
    this.#waiting = false;
    this.quiet &&= false;
    this.#wake();
  }
}
