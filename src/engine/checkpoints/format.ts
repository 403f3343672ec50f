import { crc32 } from 'node:zlib';
import { deserialize } from 'node:v8';
import { ClassTable } from '../../records/classes.js';
import { pack, unpack } from '../../records/packing.js';
import type { Section } from '../../state/sections.js';
import { STORED } from '../../state/stored-value.js';

// The bytes of a checkpoint, as docs/checkpoints.md describes them.

const FORMAT_VERSION = 2;
const MAGIC = 'MILLRACE';
/** Small sections are read together, up to this size. */
const BATCH_BYTES = 1 << 24;

const enum Header {
  Version = 8,
  IndexBytes = 12,
  /** Of the two fields before it, and the index. */
  Checksum = 16,
  Bytes = 20,
}

/** One source, operator or sink. */
export interface SavedOperator<S = Section> {
  /** What finds its owner in the resumed job. */
  readonly identity: string;
  /** For messages. */
  readonly name: string;
  /** What sort of operator it is. */
  readonly type: string;
  readonly stateLayout?: string;
  readonly maxParallelism: number;
  /** By subtask. */
  readonly finished: readonly boolean[];
  /** No record had reached it. */
  readonly untouched?: boolean;
  readonly coordinator: unknown;
  readonly sections: readonly S[];
}

export interface Checkpoint<S = Section> {
  readonly id: number;
  readonly isFormat1?: true;
  /** A digest of each param, by name. */
  readonly params: ReadonlyMap<string, string>;
  /** The registered classes, in order. */
  readonly classes: readonly string[];
  readonly counters: ReadonlyMap<string, number>;
  readonly operators: readonly SavedOperator<S>[];
}

type IndexEntry = Omit<Section, 'bytes'> & { readonly length: number };

/** A file, which may be larger than any Buffer. A range is cut off at the file's end. */
export interface FileBytes {
  readonly length: number;
  subarray(start: number, end: number): Buffer | Promise<Buffer>;
}

/** The file is not what was written. */
export class DamagedError extends Error {}
/** The file is whole, and from a later release. */
export class VersionError extends Error {}

/** The pieces of the file, in order. */
export function encodeCheckpoint(checkpoint: Checkpoint): Uint8Array[] {
  const operators = checkpoint.operators.map((operator) => ({
    ...operator,
    sections: operator.sections.map(({ bytes, ...rest }): IndexEntry => ({
      ...rest,
      length: bytes.length,
    })),
  }));
  const index = pack({ ...checkpoint, operators }, new ClassTable(), 'checkpoint', STORED);
  const header = Buffer.alloc(Header.Bytes);
  header.write(MAGIC, 'latin1');
  header.writeUInt32LE(FORMAT_VERSION, Header.Version);
  header.writeUInt32LE(index.length, Header.IndexBytes);
  header.writeUInt32LE(indexChecksum(header, index), Header.Checksum);
  return [
    header,
    index,
    ...checkpoint.operators.flatMap(({ sections }) => sections.map(({ bytes }) => bytes)),
  ];
}

/** Nothing is trusted before its checksum holds, and no more is allocated than the file's size. */
export async function decodeCheckpoint(file: FileBytes): Promise<Checkpoint> {
  const header = await file.subarray(0, Header.Bytes);
  if (header.length < Header.Bytes || header.toString('latin1', 0, MAGIC.length) !== MAGIC) {
    throw new DamagedError('it does not start as a checkpoint does');
  }
  let position = Header.Bytes + header.readUInt32LE(Header.IndexBytes);
  const index = position <= file.length && (await file.subarray(Header.Bytes, position));
  if (!index || indexChecksum(header, index) !== header.readUInt32LE(Header.Checksum)) {
    throw new DamagedError('its index is cut short or fails its checksum');
  }
  const version = header.readUInt32LE(Header.Version);
  if (version > FORMAT_VERSION) {
    throw new VersionError(
      `it has format version ${version}, and this release reads up to version ${FORMAT_VERSION}`,
    );
  }
  const indexed = decodeIndex(index, version);
  const operators: SavedOperator[] = [];
  for (const operator of indexed.operators) {
    const sections: Section[] = [];
    for (const { entries, size } of inBatches(operator.sections)) {
      const batch = await file.subarray(position, (position += size));
      let offset = 0;
      for (const { length, ...section } of entries) {
        const bytes = batch.subarray(offset, (offset += length));
        if (bytes.length < length || crc32(bytes) !== section.checksum) {
          throw new DamagedError(
            `the state of ${operator.name} is cut short or fails its checksum`,
          );
        }
        sections.push({ ...section, bytes });
      }
    }
    operators.push({ ...operator, sections });
  }
  if (position < file.length) throw new DamagedError('it has bytes after its end');
  return { ...indexed, operators };
}

function decodeIndex(bytes: Buffer, version: number): Checkpoint<IndexEntry> {
  if (version > 1) return unpack(bytes, new ClassTable(), STORED) as Checkpoint<IndexEntry>;
  const { steps, ...rest } = deserialize(Buffer.from(bytes));
  return { ...rest, operators: steps, isFormat1: true };
}

function inBatches(entries: readonly IndexEntry[]): { entries: IndexEntry[]; size: number }[] {
  const batches: ReturnType<typeof inBatches> = [];
  for (const entry of entries) {
    const last = batches.at(-1);
    if (last && last.size + entry.length <= BATCH_BYTES) {
      last.entries.push(entry);
      last.size += entry.length;
    } else {
      batches.push({ entries: [entry], size: entry.length });
    }
  }
  return batches;
}

function indexChecksum(header: Buffer, index: Buffer): number {
  return crc32(index, crc32(header.subarray(Header.Version, Header.Checksum)));
}
