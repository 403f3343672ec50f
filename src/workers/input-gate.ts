import { type ChannelListener, EdgeReader } from '../channels/edge-reader.js';
import { RingReader } from '../channels/ring-reader.js';
import {
  Attention,
  type Flow,
  LAST_CHUNK,
  type Output,
  type Push,
  Signal,
  Time,
} from '../core/flow.js';
import type { Plan } from '../graph/plan.js';
import { Side, type Source } from '../operators/operator.js';
import { WireMemory } from '../records/wire.js';
import type { Board } from './board.js';
import type { SubtaskSpec } from './protocol.js';
import { Spool } from './spool.js';
import { type ChannelClock, Valve } from './valve.js';

/** How much work a subtask lets wait in its rings. More would slow a stop, and gain nothing. */
const QUEUED_WORK_MS = 100;
const NO_CHUNK = -1;

/** The first operator of a chain, as its gate sees it. */
export interface Head extends Output {
  readonly pushRight?: Push;
  readonly readsFirst?: Side;
  readonly continuesTime?: boolean;
}

class InputChannel implements ChannelListener, ChannelClock {
  ended = false;
  idle = false;
  watermark = -Infinity;
  /** This and `stamp` are those of the records that come next. */
  timestamp = NaN;
  stamp = -Infinity;
  /** Under `inOrder`: the chunk that comes next on this channel, while it is not that chunk's turn. */
  waitingChunk = NO_CHUNK;
  /** A barrier has come on this channel, and not yet on all. */
  atBarrier = false;

  constructor(
    readonly ring: RingReader,
    readonly reader: EdgeReader,
    /** It belongs to the input that is read second. */
    readonly second: boolean,
    readonly timed: boolean,
    readonly gate: InputGate,
  ) {}

  get isPaused(): boolean {
    return this.atBarrier || this.waitingChunk !== NO_CHUNK;
  }

  onSignal(kind: Signal, value: number): boolean {
    this.gate.receive(this, kind, value);
    return !this.isPaused;
  }

  onEnd(): void {
    this.ended = true;
  }
}

/** Reads all of a subtask's channels in turn. Waiting on one alone would deadlock a diamond. */
export class InputGate implements Source {
  #channels: InputChannel[];
  readonly #head: Head;
  readonly #attention: Int32Array;
  readonly #merges: boolean;
  readonly spool: Spool;
  readonly #time: Float64Array;
  readonly #valve: Valve;
  readonly #timed: readonly InputChannel[];
  /** Those whose watermarks count just now. */
  #clocks: readonly InputChannel[] = [];
  readonly #pushSecond: Push;
  readonly #releaseSources: () => void;
  /** A field of an object, which the optimiser reads more cheaply than a private one. */
  readonly #first: { isOpen: boolean };
  #nextChunk = 0;
  #turn = 0;
  // Decaying sums, whose ratio is the rate at which this subtask gets through its input.
  #recentWords = 0;
  #recentMs = 0;

  constructor(plan: Plan, spec: SubtaskSpec, board: Board, flow: Flow, head: Head) {
    const { classes } = plan.graph;
    const pushes = [head.push, head.pushRight!];
    const spool = (this.spool = new Spool(flow, classes));
    const first = (this.#first = { isOpen: head.readsFirst !== undefined });
    const pushSecond = (this.#pushSecond =
      pushes[head.readsFirst === Side.Left ? Side.Right : Side.Left]);
    this.#head = head;
    this.#time = flow.time;
    this.#valve = new Valve(head);
    this.#attention = flow.attention;
    this.#merges = spec.inputs.some(({ exchange }) => plan.exchanges[exchange].chunks === 'merges');
    this.#releaseSources = () => board.releaseSources(spec.id);
    this.#channels = spec.inputs.flatMap(({ exchange, buffer, rings }) => {
      const memory = new WireMemory(buffer);
      const {
        from,
        input: { side = Side.Left },
      } = plan.exchanges[exchange];
      const second = first.isOpen && side !== head.readsFirst;
      const push: Push = second
        ? (value) => (first.isOpen ? spool.add(value) : pushSecond(value))
        : pushes[side];
      const reader = new EdgeReader(memory, classes, this.#attention, push);
      return rings.map((ring) => {
        const index = ring.readers.indexOf(spec.id);
        const ringReader = new RingReader(memory, ring, index, board.bell(ring.writer));
        return new InputChannel(ringReader, reader, second, from.timed === true, this);
      });
    });
    this.#timed = this.#channels.filter(({ timed }) => timed);
    if (!first.isOpen || head.continuesTime)
      this.#clocks = this.#timed.filter(({ second }) => !second);
    this.#dropEnded();
  }

  get done(): boolean {
    return this.#channels.length === 0 && this.spool.isEmpty;
  }

  /** Every channel that has not ended stands at a barrier. */
  get isAligned(): boolean {
    return this.#channels.length > 0 && this.#channels.every(({ atBarrier }) => atBarrier);
  }

  passBarrier(): void {
    for (const channel of this.#channels) channel.atBarrier = false;
  }

  hasInput(): boolean {
    return (
      this.#isReplaying ||
      this.#channels.some((channel) => !channel.isPaused && channel.ring.unread > 0)
    );
  }

  poll(budget: number): number {
    if (this.#isReplaying) return this.#replay(budget);
    const channels = this.#channels;
    const share = (this.#recentWords * QUEUED_WORK_MS) / (this.#recentMs + 1e-6) / channels.length;
    // While a merge waits for one chunk, the others need all the room there is.
    const window = this.#merges ? Infinity : share;
    let count = 0;
    let ended = false;
    for (let left = channels.length; left > 0 && count < budget; left--) {
      const channel = channels[(this.#turn = (this.#turn + 1) % channels.length)];
      if (channel.isPaused || !channel.ring.acquire()) continue;
      const chunk = this.#nextChunk;
      this.#takeTimeOf(channel);
      count += channel.reader.read(channel.ring, budget - count, channel);
      const words = channel.ring.release(window);
      this.#recentWords += words;
      if (channel.second && this.#first.isOpen) this.spool.grew(words);
      ended ||= channel.ended;
      if (this.#attention[Attention.Return] !== 0) break;
      if (chunk !== this.#nextChunk) left = channels.length + 1;
    }
    if (ended) this.#dropEnded();
    return count;
  }

  /** Handles a signal from one of the channels. */
  receive(channel: InputChannel, kind: Signal, value: number): void {
    if (kind === Signal.Timestamp) {
      this.#time[Time.Timestamp] = channel.timestamp = value;
    } else if (kind === Signal.Stamp) {
      this.#time[Time.Stamp] = channel.stamp = value;
    } else if (kind === Signal.Watermark) {
      const wasSlowest = channel.watermark <= this.#valve.watermark;
      channel.watermark = channel.stamp = value;
      if (wasSlowest) this.#valve.update(this.#clocks);
      this.#takeTimeOf(channel);
    } else if (kind === Signal.Idle) {
      channel.idle = value === 1;
      this.#valve.update(this.#clocks);
      this.#takeTimeOf(channel);
    } else if (kind === Signal.Barrier) {
      channel.atBarrier = true;
      this.#startLastChunk();
    } else if (!this.#merges) {
      this.#head.signal(kind, value);
    } else if (kind === Signal.ChunkStart) {
      if (value !== this.#nextChunk) channel.waitingChunk = value;
      if (value === LAST_CHUNK) this.#startLastChunk();
    } else {
      this.#nextChunk = value + 1;
      const next = this.#channels.find(({ waitingChunk }) => waitingChunk === value + 1);
      if (next) next.waitingChunk = NO_CHUNK;
    }
  }

  /** Told how long the subtask has worked, or waited for anything but input. */
  spent(ms: number): void {
    const decay = QUEUED_WORK_MS / (QUEUED_WORK_MS + ms);
    this.#recentWords *= decay;
    this.#recentMs = (this.#recentMs + ms) * decay;
  }

  /** Tells the writers that nothing more will be read. */
  close(): void {
    for (const { ring } of this.#channels) ring.close();
    this.spool.close();
    if (this.#first.isOpen) this.#releaseSources();
  }

  get #isReplaying(): boolean {
    return !this.#first.isOpen && !this.spool.isEmpty;
  }

  #takeTimeOf(channel: InputChannel): void {
    this.#time[Time.Timestamp] = channel.timestamp;
    this.#time[Time.Stamp] = channel.stamp;
  }

  #replay(budget: number): number {
    const count = this.spool.replay(this.#pushSecond, budget);
    this.#followSecondInput();
    return count;
  }

  /** The second input's watermarks are ahead of its spooled records, so they count only after those. */
  #followSecondInput(): void {
    if (!this.spool.isEmpty) return;
    this.#clocks = this.#timed.filter(({ second }) => second);
    this.#valve.update(this.#clocks);
  }

  /** Once only last chunks are left, or hold a barrier up, they pass one channel after another. */
  #startLastChunk(): void {
    const open = this.#channels.filter(({ atBarrier }) => !atBarrier);
    if (open.length > 0 && open.every(({ waitingChunk }) => waitingChunk === LAST_CHUNK)) {
      open[0].waitingChunk = NO_CHUNK;
    }
  }

  #dropEnded(): void {
    const channels = (this.#channels = this.#channels.filter((channel) => !channel.ended));
    this.#startLastChunk();
    this.#valve.update(this.#clocks);
    if (this.#first.isOpen && channels.every((channel) => channel.second)) {
      this.#first.isOpen = false;
      this.#followSecondInput();
      this.#releaseSources();
    }
  }
}
