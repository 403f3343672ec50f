import { pipeline, Readable } from 'node:stream';
import { InputError, messageOf } from '../../core/errors.js';
import type { ByteSource } from './block-cutter.js';
import { type BlockPlan, isBigStream, isGzipped, isStream } from './block-plan.js';
import { FileBytes } from './file-bytes.js';
import { openPipe } from './pipes.js';
import { SharedBytes } from './shared-bytes.js';
import { type ByteStream, StreamBytes } from './stream-bytes.js';

// Each chunk costs a trip to libuv's thread pool and wakes every reader, so a big file has big ones.
const LEAST_CHUNK_BYTES = 16 * 1024;
const MOST_CHUNK_BYTES = 512 * 1024;
const USUAL_PACKING = 4;
const NEVER_IN_UTF8 = 0xff;

/** The content of an input as UTF-8. `wake` is called when bytes that had not come are there. */
export function openBytes(
  plan: BlockPlan,
  fileIndex: number,
  subtaskIndex: number,
  wake: () => void,
): ByteSource {
  const file = plan.files[fileIndex];
  if (!isStream(file, plan)) return storedBytes(plan, fileIndex);
  const open = (): ByteStream => openStream(plan, fileIndex);
  return plan.windows && isBigStream(file, plan)
    ? new SharedBytes(plan, fileIndex, subtaskIndex, open, wake)
    : new StreamBytes(open(), file.pipe !== undefined, wake);
}

function storedBytes(plan: BlockPlan, fileIndex: number): FileBytes {
  const file = plan.files[fileIndex];
  // A small file is read to its end, whatever its size was: under /proc, sizes of 0 hide content.
  return new FileBytes(file, file.sizeBytes > plan.blockBytes, plan.readTo.subarray(fileIndex));
}

function openStream(plan: BlockPlan, fileIndex: number): ByteStream {
  const file = plan.files[fileIndex];
  const bytes = storedBytes(plan, fileIndex);
  const wanted = file.pipe ? Infinity : Math.max(LEAST_CHUNK_BYTES, file.sizeBytes);
  const chunkBytes = Math.min(wanted, MOST_CHUNK_BYTES);
  const raw = file.pipe ? openPipe(file.pipe) : chunksOf(bytes, chunkBytes);
  const unpacked = isGzipped(file, plan) ? gunzip(raw, chunkBytes * USUAL_PACKING) : raw;
  const text = plan.encoding === 'utf-8' ? unpacked : toUtf8(unpacked, plan.encoding);
  return {
    chunks: explained(text, file.name),
    close() {
      raw.destroy();
      unpacked.destroy();
      bytes.close();
    },
  };
}

function chunksOf(bytes: FileBytes, chunkBytes: number): Readable {
  let position = 0;
  return new Readable({
    read() {
      const chunk = Buffer.allocUnsafe(chunkBytes);
      const count = bytes.read(chunk, position);
      position += count;
      this.push(count > 0 ? chunk.subarray(0, count) : null);
    },
  });
}

function gunzip(packed: Readable, chunkSize: number): Readable {
  // Loaded on demand, as every thread of every job loads this module.
  const zlib = process.getBuiltinModule('node:zlib');
  // Errors reach whoever reads the result.
  return pipeline(packed, zlib.createGunzip({ chunkSize }), () => {});
}

/** Bytes that are invalid in the encoding come out invalid in UTF-8, and so fault their own line. */
async function* toUtf8(chunks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<Buffer> {
  const lenient = new TextDecoder(encoding);
  // Only a strict decoder tells a fault from a U+FFFD that the text really holds.
  const strict = new TextDecoder(encoding, { fatal: true });
  let faulty = false;
  const convert = (chunk?: Buffer): Buffer => {
    const options = { stream: chunk !== undefined };
    try {
      if (!faulty) strict.decode(chunk, options);
    } catch {
      faulty = true;
    }
    const bytes = Buffer.from(lenient.decode(chunk, options));
    if (!faulty) return bytes;
    for (let at = 0; (at = bytes.indexOf('\ufffd', at)) >= 0;) bytes[at] = NEVER_IN_UTF8;
    return bytes;
  };
  for await (const chunk of chunks) yield convert(chunk);
  yield convert();
}

async function* explained(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<Buffer> {
  try {
    yield* chunks;
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    const problem = (cause as NodeJS.ErrnoException).code?.startsWith('Z_')
      ? 'the gzip data is cut off or damaged, or is not gzip'
      : 'the file cannot be read';
    throw new InputError(`${problem}: ${messageOf(cause)}`, name, undefined, { cause });
  }
}
