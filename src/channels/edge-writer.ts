import { type Output, type Push, Signal } from '../core/flow.js';
import { specialise } from '../core/specialise.js';
import type { KeySampler } from '../partitioning/key-sample.js';
import { Channel, type Partitioner, type Strategy } from '../partitioning/strategy.js';
import type { ClassTable } from '../records/classes.js';
import { Dictionary } from '../records/dictionary.js';
import { Encoder } from '../records/encoder.js';
import { pack } from '../records/packing.js';
import { Position, WireMemory } from '../records/wire.js';
import { BatchLoad } from './batch-load.js';
import { ChunkMarker } from './chunk-marker.js';
import type { Doorbell } from './doorbell.js';
import { Frame, type RingSpec } from './ring-layout.js';
import { RingWriter } from './ring-writer.js';
import { TimeMarker } from './time-marker.js';

/** Entries for all of a writer's channels together; each reader keeps a list as long as one share. */
const DICTIONARY_BUDGET = 1 << 19;
const LARGEST_DICTIONARY = 1 << 16;

export interface EdgeWriterSetup {
  readonly buffer: SharedArrayBuffer;
  readonly rings: readonly RingSpec[];
  readonly strategy: Strategy;
  readonly maxParallelism: number;
  readonly seed: number;
  readonly sampler?: KeySampler;
  /** `Flow.time`, if the records carry event time. */
  readonly time?: Float64Array;
  /** Set if an `inOrder` follows: whether this writer numbers the chunks, or its sender has. */
  readonly chunks?: 'marks' | 'passes' | 'merges';
  readonly classes: ClassTable;
  readonly bellOf: (subtask: number) => Doorbell;
  /**
   * Called when a ring is full. It blocks until `isReady()` and returns true or, on a thread that
   * must not block, holds the flow and returns false; the frame then waits in a queue.
   */
  readonly awaitRoom: (isReady: () => boolean) => boolean;
}

function routeAndWrite(
  partitioner: Partitioner,
  rings: readonly RingWriter[],
  encoder: Encoder,
  writeSlowly: (ring: RingWriter, value: unknown) => void,
): Push {
  const { writeNumber, writeString, writeValue } = encoder;
  return (value) => {
    const channel = partitioner.selectChannel(value);
    const ring = rings[channel === Channel.All ? 0 : channel];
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
  readonly #timeMarker: TimeMarker | undefined;
  #wanted: RingWriter;
  #ended = false;

  constructor(setup: EdgeWriterSetup) {
    const { rings, strategy, maxParallelism, seed, classes, bellOf } = setup;
    const memory = new WireMemory(setup.buffer);
    const share = Math.floor(DICTIONARY_BUDGET / Math.max(rings.length, rings[0].readers.length));
    const dictionary = new Dictionary(Math.min(share, LARGEST_DICTIONARY), rings.length);
    this.#setup = setup;
    this.#rings = rings.map(
      (ring, i) => new RingWriter(memory, ring, ring.readers.map(bellOf), dictionary.known[i]),
    );
    this.#wanted = this.#rings[0];
    this.#encoder = new Encoder(memory, dictionary, classes);
    const partitioner = strategy.createPartitioner({
      channelCount: rings.length,
      maxParallelism,
      seed,
      hashText: dictionary.hashKey,
      sampler: setup.sampler,
      load: new BatchLoad(this.#rings, (seed >>> 0) % rings.length, setup.awaitRoom),
    });
    if (setup.chunks === 'marks') {
      this.#marker = new ChunkMarker(partitioner, (channel, kind, value) => {
        const ring = this.#rings[channel];
        ring.sendSignal((kind << 8) | Frame.Signal, value);
        if (ring.hasQueue) this.#settle();
      });
    }
    if (setup.time)
      this.#timeMarker = new TimeMarker(this.#marker ?? partitioner, this.#rings, setup.time);
    this.push = specialise(routeAndWrite)(
      this.#timeMarker ?? this.#marker ?? partitioner,
      this.#rings,
      this.#encoder,
      (ring, value) => this.#writeSlowly(ring, value),
    );
  }

  signal(kind: Signal, value: number): void {
    if (kind === Signal.Watermark) {
      if (this.#timeMarker) this.#timeMarker.watermark = value;
      return;
    }
    const isChunk = kind === Signal.ChunkStart || kind === Signal.ChunkEnd;
    if (isChunk && (this.#marker || !this.#setup.chunks)) return;
    this.#timeMarker?.tellAll();
    for (const ring of this.#rings) ring.sendSignal((kind << 8) | Frame.Signal, value);
    this.#settle();
  }

  isClosed(): boolean {
    return this.#rings.every((ring) => ring.isClosed);
  }

  end(): void {
    this.#marker?.endChunk();
    this.#timeMarker?.tellAll();
    for (const ring of this.#rings) ring.sendSignal(Frame.End, 0);
    this.#ended = true;
    this.#settle();
    this.flush();
  }

  /** Publishes all that there is room for. If more is left, a reader rings when it has made room. */
  flush(): void {
    this.drainQueues();
    this.#timeMarker?.tellThoseWithRoom();
    for (let i = 0; i < this.#rings.length; i++) {
      this.#rings[i].publish();
      if (this.#ended) this.#rings[i].limit = 0;
    }
  }

  seal(): void {
    for (const ring of this.#rings) ring.seal();
  }

  /** Moves queued frames on. Returns whether all are through. */
  readonly drainQueues = (): boolean => {
    let drained = true;
    for (let i = 0; i < this.#rings.length; i++) drained = this.#rings[i].drainQueue() && drained;
    return drained;
  };

  readonly #reserveWanted = (): boolean => this.#wanted.reserve();

  #settle(): void {
    if (!this.drainQueues()) this.#setup.awaitRoom(this.drainQueues);
  }

  #writeSlowly(ring: RingWriter, value: unknown): void {
    if (this.#ended) throw new Error('A record was emitted after its operator had ended.');
    const encoder = this.#encoder;
    encoder.rollBack(ring);
    while (!encoder.metRareValue) {
      if (encoder.newShapes.length > 0) this.#announceShapes();
      this.#wanted = ring;
      if (!ring.reserve() && !this.#setup.awaitRoom(this.#reserveWanted)) break;
      const end = encoder.writeValue(value, ring.position, ring);
      if (end < Position.Overflow) {
        ring.position = end;
        ring.records++;
        return;
      }
      encoder.rollBack(ring);
      if (encoder.newShapes.length === 0) break;
    }
    encoder.metRareValue = false;
    if (encoder.newShapes.length > 0) this.#announceShapes();
    const bytes = pack(value, this.#setup.classes);
    ring.records++;
    ring.sendBytes(Frame.PackedRecord, bytes);
    this.#settle();
  }

  #announceShapes(): void {
    for (const shape of this.#encoder.newShapes.splice(0)) {
      const bytes = Buffer.from(JSON.stringify(shape));
      for (const ring of this.#rings) ring.sendBytes(Frame.ShapeDefinition, bytes);
    }
    this.#settle();
  }
}
