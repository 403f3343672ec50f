import { Attention, type Head, LAST_CHUNK, Side, Signal } from '../core/flow.js';
import type { ClassTable } from '../records/classes.js';
import { Timing } from '../records/shape-code.js';
import { WireMemory } from '../records/wire.js';
import { type ChunkedChannel, ChunkMerger } from './chunks.js';
import type { Doorbell } from './doorbell.js';
import { EdgeReader } from './edge-reader.js';
import type { RingSpec } from './ring-layout.js';
import { RingReader } from './ring-reader.js';
import { type ReadingOrder, SecondInput } from './second-input.js';
import type { Spool } from './spool.js';
import { type ChannelClock, Valve } from './valve.js';

/** How much work a subtask lets wait in its rings. More would slow a stop, and gain nothing. */
const QUEUED_WORK_MS = 100;

export interface GateSetup {
  /** The number of the subtask that reads. */
  readonly subtask: number;
  readonly edges: readonly {
    readonly buffer: SharedArrayBuffer;
    readonly rings: readonly RingSpec[];
    readonly side: Side;
    readonly timed: boolean;
  }[];
  /** It puts chunks back in order. */
  readonly merges: boolean;
  readonly order: ReadingOrder | undefined;
  readonly classes: ClassTable;
  readonly bellOf: (subtask: number) => Doorbell;
  readonly attention: Int32Array;
}

class InputChannel implements ChannelClock, ChunkedChannel {
  ended = false;
  idle = false;
  watermark = -Infinity;
  waitingChunk: number | undefined = undefined;
  /** A barrier has come on this channel, and not yet on all. */
  atBarrier = false;

  constructor(
    readonly ring: RingReader,
    readonly reader: EdgeReader,
    readonly isSecond: boolean,
    readonly timed: boolean,
    readonly receive: (channel: InputChannel, kind: Signal, value: number) => void,
  ) {}

  get isPaused(): boolean {
    return this.atBarrier || this.waitingChunk !== undefined;
  }

  onSignal(kind: Signal, value: number): boolean {
    this.receive(this, kind, value);
    return !this.isPaused;
  }

  onEnd(): void {
    this.ended = true;
  }
}

/**
 * Reads all of a subtask's channels in turn, since waiting on one alone would deadlock a diamond, and
 * pauses each at a barrier until all have reached it.
 */
export class InputGate {
  readonly channelCount: number;
  #channels: InputChannel[];
  readonly #head: Head;
  readonly #attention: Int32Array;
  readonly #valve: Valve;
  readonly #merger: ChunkMerger | undefined;
  readonly #second: SecondInput | undefined;
  readonly #timed: readonly InputChannel[];
  /** Those whose watermarks count just now. */
  #clocks: readonly InputChannel[];
  #barrier = 0;
  #turn = 0;
  // Decaying sums, whose ratio is the rate at which this subtask gets through its input.
  #recentWords = 0;
  #recentMs = 0;

  constructor(setup: GateSetup, head: Head) {
    const { subtask, order, classes, bellOf, attention } = setup;
    const pushes = [head.push, head.pushRight!];
    const second = order && new SecondInput(order, pushes[order.first === Side.Left ? 1 : 0]);
    this.#head = head;
    this.#attention = attention;
    this.#valve = new Valve(head);
    this.#merger = setup.merges ? new ChunkMerger() : undefined;
    this.#second = second;
    this.#channels = setup.edges.flatMap(({ buffer, rings, side, timed }) => {
      const memory = new WireMemory(buffer);
      const isSecond = second !== undefined && side !== order!.first;
      const push = isSecond ? second.push : pushes[side];
      // One of several channels holds time back for as long as it likes, so its watermarks may come a batch late.
      const timing = rings.length > 1 ? Timing.Watermarks : Timing.Timestamps;
      const reader = new EdgeReader(memory, classes, attention, push, timed ? timing : Timing.None);
      return rings.map((spec) => {
        const index = spec.readers.indexOf(subtask);
        const ring = new RingReader(memory, spec, index, bellOf(spec.writer));
        return new InputChannel(ring, reader, isSecond, timed, this.#receive);
      });
    });
    this.channelCount = this.#channels.length;
    this.#clocks = this.#timed = this.#channels.filter(({ timed }) => timed);
    this.#pickClocks();
  }

  get waitingRecords(): Spool | undefined {
    return this.#second?.order.spool;
  }

  get done(): boolean {
    return this.#channels.length === 0 && !this.#second?.isReplaying;
  }

  get barrier(): number | undefined {
    const channels = this.#channels;
    const isAligned = channels.length > 0 && channels.every(({ atBarrier }) => atBarrier);
    return isAligned ? this.#barrier : undefined;
  }

  /** It leaves a channel unread until something comes on another. */
  get isAligning(): boolean {
    return this.#channels.some(({ isPaused }) => isPaused);
  }

  passBarrier(): void {
    for (const channel of this.#channels) channel.atBarrier = false;
  }

  hasInput(): boolean {
    if (this.#second?.isReplaying) return true;
    return this.#channels.some((channel) => !channel.isPaused && channel.ring.unread > 0);
  }

  poll(budget: number): number {
    const second = this.#second;
    if (second?.isReplaying) {
      const count = second.replay(budget, this.#attention);
      if (!second.isReplaying) this.#pickClocks();
      return count;
    }
    const channels = this.#channels;
    const share = (this.#recentWords * QUEUED_WORK_MS) / (this.#recentMs + 1e-6) / channels.length;
    // While a merge waits for one chunk, the others need all the room there is.
    const window = this.#merger ? Infinity : share;
    let count = 0;
    let ended = false;
    for (let left = channels.length; left > 0 && count < budget; left--) {
      const channel = channels[(this.#turn = (this.#turn + 1) % channels.length)];
      if (channel.isPaused || !channel.ring.acquire()) continue;
      const chunk = this.#merger?.next;
      count += channel.reader.read(channel.ring, budget - count, channel);
      const words = channel.ring.release(window);
      this.#recentWords += words;
      if (channel.isSecond && second!.isHeld) second!.order.spool.grew(words);
      ended ||= channel.ended;
      if (this.#attention[Attention.EndTurn] !== 0) break;
      if (chunk !== this.#merger?.next) left = channels.length + 1;
    }
    if (ended) this.#dropEnded();
    return count;
  }

  spent(ms: number): void {
    const decay = QUEUED_WORK_MS / (QUEUED_WORK_MS + ms);
    this.#recentWords *= decay;
    this.#recentMs = (this.#recentMs + ms) * decay;
  }

  /** Tells the writers that nothing more will be read. */
  close(): void {
    for (const { ring } of this.#channels) ring.close();
    this.waitingRecords?.close();
    this.#second?.release();
  }

  readonly #receive = (channel: InputChannel, kind: Signal, value: number): void => {
    const merger = this.#merger;
    if (kind === Signal.Watermark) {
      const wasSlowest = channel.watermark <= this.#valve.watermark;
      channel.watermark = channel.ring.time.watermark = value;
      if (wasSlowest) this.#valve.update(this.#clocks);
    } else if (kind === Signal.Idle) {
      channel.idle = value === 1;
      this.#valve.update(this.#clocks);
    } else if (kind === Signal.Barrier) {
      channel.atBarrier = true;
      this.#barrier = value;
      merger?.startLastChunk(this.#channels);
    } else if (merger === undefined) {
      this.#head.signal(kind, value);
    } else if (kind === Signal.ChunkStart) {
      merger.onStart(channel, value);
      if (value === LAST_CHUNK) merger.startLastChunk(this.#channels);
    } else {
      merger.onEnd(this.#channels, value);
    }
  };

  #pickClocks(): void {
    const second = this.#second;
    if (second) this.#clocks = this.#timed.filter(({ isSecond }) => second.keepsTime(isSecond));
    this.#valve.update(this.#clocks);
  }

  #dropEnded(): void {
    const channels = (this.#channels = this.#channels.filter((channel) => !channel.ended));
    this.#merger?.startLastChunk(channels);
    this.#valve.update(this.#clocks);
    if (this.#second?.isHeld && channels.every(({ isSecond }) => isSecond)) {
      this.#second.release();
      this.#pickClocks();
    }
  }
}
