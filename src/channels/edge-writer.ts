import { type Flow, type Output, type Push, Signal, type Time } from '../core/flow.js';
import { apart, specialise } from '../core/specialise.js';
import type { KeySampler } from '../partitioning/key-sample.js';
import type { Partitioner, Strategy } from '../partitioning/strategy.js';
import type { ClassTable } from '../records/classes.js';
import { Dictionary } from '../records/dictionary.js';
import { Encoder } from '../records/encoder.js';
import { pack } from '../records/packing.js';
import { Position, Tag, WireMemory } from '../records/wire.js';
import { BatchLoad } from './batch-load.js';
import { ChunkMarker, type ChunkRole } from './chunks.js';
import type { Doorbell } from './doorbell.js';
import { Frame, largestFrame, type RingSpec } from './ring-layout.js';
import { RingWriter } from './ring-writer.js';

/** Entries for all of a writer's channels together; each reader keeps a list as long as one share. */
const DICTIONARY_BUDGET = 1 << 19;
const LARGEST_DICTIONARY = 1 << 16;
/** A sender whose overflow passes this share of the largest frame is in a call that cannot stop, and must wait in it. */
const MOST_OVERFLOW = 1 / 2;

export interface EdgeWriterSetup {
  readonly buffer: SharedArrayBuffer;
  readonly rings: readonly RingSpec[];
  readonly strategy: Strategy;
  readonly maxParallelism: number;
  readonly seed: number;
  readonly sampler?: KeySampler;
  /** The records carry event time. */
  readonly timed?: boolean;
  readonly chunks?: ChunkRole;
  readonly classes: ClassTable;
  readonly bellOf: (subtask: number) => Doorbell;
  readonly flow: Flow;
}

type SendTime = (ring: RingWriter, time: Time) => void;

/** A reader is told only what has changed since its last record. */
function timeKernel(
  { words, view }: WireMemory,
  clock: { readonly watermark: number },
  sendAll: SendTime,
): SendTime {
  return (ring, time) => {
    const { timestamp, watermark } = time;
    const sent = ring.time;
    const at = ring.position;
    if (at >= ring.limit) return sendAll(ring, time);
    if (ring.watermark !== clock.watermark || sent.watermark !== watermark) {
      if (watermark !== clock.watermark) return sendAll(ring, time);
      words[at] = Tag.Time;
      view.setFloat64(at * 4 + 12, (ring.watermark = sent.watermark = watermark), true);
      ring.position = at + 5;
    } else if (sent.timestamp !== timestamp) {
      words[at] = Tag.Timestamp;
      ring.position = at + 3;
    } else {
      return;
    }
    view.setFloat64(at * 4 + 4, (sent.timestamp = timestamp), true);
  };
}

function routeAndWrite(
  partitioner: Partitioner,
  rings: readonly RingWriter[],
  encoder: Encoder,
  // V8 folds a test of a captured `false` away, but not one of `undefined`.
  sendTime: SendTime | false,
  writeSlowly: (ring: RingWriter, value: unknown) => void,
): Push {
  const { writeNumber, writeString, writeValue } = encoder;
  // A lone ring, as under broadcast, is a constant to V8, which spares each record a chain of loads.
  const loneRing = rings.length === 1 && rings[0];
  return (value, time) => {
    const channel = partitioner.selectChannel(value);
    const ring = loneRing || rings[channel];
    if (sendTime !== false) sendTime(ring, time);
    let p = ring.position;
    if (p < ring.limit) {
      if (typeof value === 'number') p = writeNumber(value, p, ring);
      else if (typeof value === 'string') p = writeString(value, p, ring);
      else if (typeof value === 'object' && value !== null) p = encoder.writeRecord(value, p, ring);
      else p = writeValue(value, p, ring);
      if (p < Position.Overflow) {
        ring.position = p;
        ring.records++;
        return;
      }
    }
    writeSlowly(ring, value);
  };
}

/** One upstream subtask's end of an edge: picks a ring for each record, and writes it there. */
export class EdgeWriter implements Output {
  readonly push: Push;
  readonly #rings: readonly RingWriter[];
  readonly #encoder: Encoder;
  readonly #setup: EdgeWriterSetup;
  readonly #marker: ChunkMarker | undefined;
  readonly #load: BatchLoad | undefined;
  /** The latest watermark. It goes to each ring before the next record there, or with a flush. */
  readonly #clock = { watermark: -Infinity };
  #ended = false;

  constructor(setup: EdgeWriterSetup) {
    const { rings, strategy, maxParallelism, seed, sampler, classes, bellOf, flow } = setup;
    const channelCount = rings.length;
    const memory = new WireMemory(setup.buffer);
    const share = Math.floor(DICTIONARY_BUDGET / Math.max(channelCount, rings[0].readers.length));
    const dictionary = new Dictionary(Math.min(share, LARGEST_DICTIONARY), channelCount);
    this.#setup = setup;
    this.#rings = rings.map(
      (ring, i) => new RingWriter(memory, ring, ring.readers.map(bellOf), dictionary.known[i]),
    );
    this.#encoder = new Encoder(memory, dictionary, classes);
    const load = (this.#load = strategy.followsLoad
      ? new BatchLoad(this.#rings, (seed >>> 0) % channelCount, flow)
      : undefined);
    const remembering = dictionary.remembering.bind(dictionary);
    const routing = { channelCount, maxParallelism, seed, remembering, sampler, load };
    const partitioner = strategy.createPartitioner(routing);
    if (setup.chunks === 'marks') {
      this.#marker = new ChunkMarker(partitioner, (channel, kind, value) =>
        this.#sendSignal(this.#rings[channel], kind, value),
      );
    }
    const write = specialise(routeAndWrite)(
      this.#marker ?? partitioner,
      this.#rings,
      this.#encoder,
      setup.timed === true &&
        specialise(timeKernel)(
          memory,
          this.#clock,
          apart((ring, time) => this.#sendTime(ring, time)),
        ),
      apart((ring, value) => this.#writeSlowly(ring, value)),
    );
    this.push = load ? load.counting(write, () => this.#marker?.endChunk()) : write;
  }

  signal(kind: Signal, value: number): void {
    if (kind === Signal.Watermark) {
      if (this.#setup.timed) this.#clock.watermark = value;
      return;
    }
    const isChunk = kind === Signal.ChunkStart || kind === Signal.ChunkEnd;
    if (isChunk && (this.#marker || !this.#setup.chunks)) return;
    for (const ring of this.#rings) {
      this.#sendWatermark(ring);
      this.#sendSignal(ring, kind, value);
    }
  }

  isClosed(): boolean {
    return this.#rings.every((ring) => ring.isClosed);
  }

  /** Whether it can take records. If not, a reader rings when that may have changed. */
  hasRoom(): boolean {
    return this.#drain() && (this.#ended || this.#load?.findsFreeChannel() !== false);
  }

  /** Publishes all that there is room for, and returns whether that was all. */
  flush(): boolean {
    for (let i = 0; i < this.#rings.length; i++) {
      const ring = this.#rings[i];
      // Behind a full ring, watermarks would only pile up.
      if (ring.drain() && this.#setup.timed) this.#sendWatermark(ring);
      ring.publish();
      if (this.#ended) ring.limit = 0;
    }
    return this.#drain();
  }

  end(): void {
    this.#marker?.endChunk();
    for (const ring of this.#rings) {
      this.#sendWatermark(ring);
      ring.sendNumber(Frame.End, 0);
    }
    this.#ended = true;
    this.flush();
  }

  close(): void {
    for (const ring of this.#rings) ring.seal();
  }

  #drain(): boolean {
    let drained = true;
    for (let i = 0; i < this.#rings.length; i++) drained = this.#rings[i].drain() && drained;
    return drained;
  }

  #sendSignal(ring: RingWriter, kind: Signal, value: number): void {
    ring.sendNumber((kind << 8) | Frame.Signal, value);
    if (ring.isOverflowing) this.#heedOverflow(ring);
  }

  /**
   * A reader also takes a watermark as that of the records which follow. Just after `assignTimestamps`
   * it always is, so there one frame serves for both.
   */
  #sendWatermark(ring: RingWriter): void {
    const { watermark } = this.#clock;
    if (ring.watermark === watermark) return;
    ring.watermark = ring.time.watermark = watermark;
    ring.sendNumber((Signal.Watermark << 8) | Frame.Signal, watermark);
  }

  #sendTime(ring: RingWriter, { timestamp, watermark }: Time): void {
    if (ring.position >= ring.limit) this.#reserve(ring);
    this.#sendWatermark(ring);
    if (ring.time.watermark !== watermark) ring.sendNumber(Frame.RecordWatermark, watermark);
    if (ring.time.timestamp !== timestamp) ring.sendNumber(Tag.Timestamp, timestamp);
    ring.time.set(timestamp, watermark);
    if (ring.isOverflowing) this.#setup.flow.endTurn();
  }

  #reserve(ring: RingWriter): void {
    if (this.#ended) throw new Error('A record was emitted after its operator had ended.');
    ring.reserve();
    if (ring.isOverflowing) this.#heedOverflow(ring);
    ring.reserve();
  }

  #heedOverflow(ring: RingWriter): void {
    const { flow, rings } = this.#setup;
    if (ring.overflow.bytes > largestFrame(rings[0]) * 4 * MOST_OVERFLOW)
      flow.waitInCall(ring.drain);
    flow.endTurn();
  }

  #writeSlowly(ring: RingWriter, value: unknown): void {
    const encoder = this.#encoder;
    encoder.rollBack(ring);
    while (!encoder.metRareValue) {
      this.#announceShapes();
      this.#reserve(ring);
      const end =
        typeof value === 'object' && value !== null
          ? encoder.writeRecord(value, ring.position, ring)
          : encoder.writeValue(value, ring.position, ring);
      if (end < Position.Overflow) {
        ring.position = end;
        ring.records++;
        return;
      }
      encoder.rollBack(ring);
      if (encoder.newShapes.length === 0) break;
    }
    encoder.metRareValue = false;
    this.#announceShapes();
    this.#sendBytes(ring, Frame.PackedRecord, pack(value, this.#setup.classes));
    ring.records++;
  }

  #announceShapes(): void {
    const { newShapes } = this.#encoder;
    while (newShapes.length > 0) {
      const bytes = Buffer.from(JSON.stringify(newShapes.shift()));
      for (const ring of this.#rings) this.#sendBytes(ring, Frame.ShapeDefinition, bytes);
    }
  }

  #sendBytes(ring: RingWriter, tag: Frame, bytes: Uint8Array): void {
    for (let sent = 0; sent < bytes.length;) {
      this.#reserve(ring);
      sent = ring.sendPart(tag, bytes, sent);
    }
  }
}
