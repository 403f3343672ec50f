/**
 * A ring is a header, `capacity` words of data, and its writer's overflow area. The header has a line for the writer and
 * one for each reader (several on a broadcast edge); lines are 128 bytes, so that no two threads
 * write to one cache line. Positions count words, and wrap as 32-bit integers.
 */
const LINE_WORDS = 32;

export const enum WriterLine {
  Written = 0,
  /** A 64-bit float. */
  Records = 2,
}

export const enum ReaderLine {
  Read,
  /** How many unread words the reader wants at most. */
  Window,
  WriterWaits,
  /** The reader wants nothing more, and the writer need not wait for it. */
  Closed,
}

/** Frames that are not records. The tag is the low byte of the first word, as for values. */
export const enum Frame {
  /** The rest of the ring is unused; go on at its start. */
  Wrap = 0x83,
  End = 0x87,
  /** The kind in the upper bits, then a 64-bit float. */
  Signal = 0x8b,
  /** This and the next are sent in parts: a part's length in the upper bits, the whole length, bytes. */
  ShapeDefinition = 0x8f,
  PackedRecord = 0x93,
  /** Then a 64-bit float: the `Time.watermark` of the records that follow. */
  RecordWatermark = 0x97,
}

export const MIN_RING_BYTES = 1024;
export const MIN_WINDOW_WORDS = 64;
const MOST_FRAME_WORDS = 1 << 16;

/** Where a ring lies and who uses it. Subtasks are numbered across the whole job. */
export interface RingSpec {
  readonly header: number;
  readonly capacity: number;
  readonly writer: number;
  readonly readers: readonly number[];
}

export function readerLine(ring: RingSpec, reader: number): number {
  return ring.header + (1 + reader) * LINE_WORDS;
}

export function dataStart(ring: RingSpec): number {
  return readerLine(ring, ring.readers.length);
}

export function overflowStart(ring: RingSpec): number {
  return dataStart(ring) + ring.capacity;
}

/** A larger record travels in parts. The writer keeps this much free before it starts any. */
export function largestFrame(ring: RingSpec): number {
  return Math.min(ring.capacity / 4, MOST_FRAME_WORDS);
}

export function largestWindow(ring: RingSpec): number {
  return ring.capacity - largestFrame(ring);
}

/** Lays out the rings of one edge in one buffer. `capacityBytes` is a power of two. */
export function allocateRings(
  ends: readonly Pick<RingSpec, 'writer' | 'readers'>[],
  capacityBytes: number,
  firstPosition = 0,
  allocate = (bytes: number) => new SharedArrayBuffer(bytes),
): { buffer: SharedArrayBuffer; rings: RingSpec[] } {
  let size = 0;
  const rings = ends.map((end) => {
    const ring = { ...end, header: size, capacity: capacityBytes / 4 };
    size = overflowStart(ring) + largestFrame(ring);
    return ring;
  });
  const buffer = allocate(size * 4);
  const words = new Int32Array(buffer);
  for (const ring of rings) {
    words.fill(0, ring.header, dataStart(ring));
    words[ring.header + WriterLine.Written] = firstPosition;
    ring.readers.forEach((_, reader) => {
      words[readerLine(ring, reader) + ReaderLine.Read] = firstPosition;
      words[readerLine(ring, reader) + ReaderLine.Window] = MIN_WINDOW_WORDS;
    });
  }
  return { buffer, rings };
}

/** Among the buffer's 64-bit floats. */
export function recordCountIndex(ring: RingSpec): number {
  return (ring.header + WriterLine.Records) / 2;
}

/** How many records the ring's writer has published. Any thread may ask. */
export function recordsSent(buffer: SharedArrayBuffer, ring: RingSpec): number {
  return new Float64Array(buffer, recordCountIndex(ring) * 8, 1)[0];
}
