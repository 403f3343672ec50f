import { type ChannelListener, EdgeReader } from '../channels/edge-reader.js';
import { RingReader } from '../channels/ring-reader.js';
import { Attention, type Output, type Signal } from '../core/flow.js';
import type { Source } from '../operators/operator.js';
import type { ClassTable } from '../records/classes.js';
import { WireMemory } from '../records/wire.js';
import type { Board } from './board.js';
import type { SubtaskSpec } from './protocol.js';

/** How much work a subtask lets wait in its rings. More would slow a stop, and gain nothing. */
const QUEUED_WORK_MS = 100;

class InputChannel implements ChannelListener {
  ended = false;

  constructor(
    readonly ring: RingReader,
    readonly reader: EdgeReader,
    readonly head: Output,
  ) {}

  onSignal(kind: Signal, value: number): boolean {
    this.head.signal(kind, value);
    return true;
  }

  onEnd(): void {
    this.ended = true;
  }
}

/** Reads all of a subtask's channels in turn. Waiting on one alone would deadlock a diamond. */
export class InputGate implements Source {
  #channels: InputChannel[];
  readonly #attention: Int32Array;
  #turn = 0;
  // Decaying sums, whose ratio is the rate at which this subtask gets through its input.
  #recentWords = 0;
  #recentMs = 0;

  constructor(spec: SubtaskSpec, board: Board, classes: ClassTable, head: Output) {
    this.#attention = board.attention(spec.id);
    this.#channels = spec.inputs.flatMap(({ buffer, rings }) => {
      const memory = new WireMemory(buffer);
      const reader = new EdgeReader(memory, classes, this.#attention, head.push);
      return rings.map((ring) => {
        const index = ring.readers.indexOf(spec.id);
        const ringReader = new RingReader(memory, ring, index, board.bell(ring.writer));
        return new InputChannel(ringReader, reader, head);
      });
    });
  }

  get done(): boolean {
    return this.#channels.length === 0;
  }

  hasInput(): boolean {
    return this.#channels.some((channel) => channel.ring.unread > 0);
  }

  poll(budget: number): number {
    const channels = this.#channels;
    const window = (this.#recentWords * QUEUED_WORK_MS) / (this.#recentMs + 1e-6) / channels.length;
    let count = 0;
    let ended = false;
    for (let left = channels.length; left > 0 && count < budget; left--) {
      const channel = channels[(this.#turn = (this.#turn + 1) % channels.length)];
      if (!channel.ring.acquire()) continue;
      count += channel.reader.read(channel.ring, budget - count, channel);
      this.#recentWords += channel.ring.release(window);
      ended ||= channel.ended;
      if (this.#attention[Attention.Return] !== 0) break;
    }
    if (ended) this.#channels = channels.filter((channel) => !channel.ended);
    return count;
  }

  /** Told how long the subtask has worked, or waited for anything but input. */
  spent(ms: number): void {
    const decay = QUEUED_WORK_MS / (QUEUED_WORK_MS + ms);
    this.#recentWords *= decay;
    this.#recentMs = (this.#recentMs + ms) * decay;
  }
}
