import { InputError, messageOf } from '../../core/errors.js';
import type { ByteSource } from './block-cutter.js';
import { type BlockPlan, isGzipped, isWorthSharing } from './block-plan.js';
import { encodingOf, HEAD_BYTES, transcoder } from './content.js';
import { FileBytes } from './file-bytes.js';
import type { InputFile } from './find-files.js';
import { gunzip } from './gunzip.js';
import { openPipe } from './pipes.js';
import { SharedBytes } from './shared-bytes.js';
import { type ByteStream, StreamBytes } from './stream-bytes.js';

// Each chunk costs a trip to libuv's thread pool and wakes every reader, so a big file has big ones.
const LEAST_CHUNK_BYTES = 16 * 1024;
const MOST_CHUNK_BYTES = 512 * 1024;
const USUAL_PACKING = 4;
/** A pipe's first records must not wait for more than a byte order mark. */
const PIPE_HEAD_BYTES = 3;

/** The content of an input as UTF-8. `wake` is called when bytes that had not come are there. */
export function openBytes(
  plan: BlockPlan,
  fileIndex: number,
  subtaskIndex: number,
  wake: () => void,
): ByteSource {
  const file = plan.files[fileIndex];
  if (file.pipe === undefined && !isGzipped(file, plan)) {
    const bytes = storedBytes(plan, fileIndex);
    let isPlain = false;
    try {
      const head = Buffer.allocUnsafe(HEAD_BYTES);
      isPlain =
        encodingOf(head.subarray(0, bytes.read(head, 0)), plan.encoding, file.name) === 'utf-8';
      if (isPlain) return bytes;
    } finally {
      if (!isPlain) bytes.close();
    }
  }
  const open = (): ByteStream => openStream(plan, fileIndex);
  return plan.windows && isWorthSharing(file)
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
  const pipe = file.pipe && openPipe(file.pipe);
  const raw = pipe?.[Symbol.asyncIterator]() ?? chunksOf(bytes, chunkBytes);
  const unpacked = isGzipped(file, plan) ? gunzip(raw, chunkBytes * USUAL_PACKING) : raw;
  return {
    chunks: explained(asUtf8(unpacked, file, plan), file.name),
    close() {
      // Ending the generator keeps a read that is under way from opening the file again.
      if (pipe) pipe.destroy();
      else void raw.return!(undefined);
      bytes.close();
    },
  };
}

function* chunksOf(bytes: FileBytes, chunkBytes: number): Generator<Buffer> {
  for (let position = 0, count; ; position += count) {
    const chunk = Buffer.allocUnsafe(chunkBytes);
    if ((count = bytes.read(chunk, position)) === 0) return;
    yield chunk.subarray(0, count);
  }
}

async function* asUtf8(
  chunks: AsyncIterator<Buffer> | Iterator<Buffer>,
  { name, pipe }: InputFile,
  plan: BlockPlan,
): AsyncGenerator<Buffer> {
  const next = async (): Promise<Buffer | undefined> => (await chunks.next()).value;
  const isEnough = (head: Buffer): boolean =>
    pipe ? head.length >= PIPE_HEAD_BYTES || head.includes('\n') : head.length >= HEAD_BYTES;
  let head = (await next()) ?? Buffer.alloc(0);
  for (let more; !isEnough(head) && (more = await next());) head = Buffer.concat([head, more]);
  const encoding = encodingOf(head.subarray(0, HEAD_BYTES), plan.encoding, name);
  const convert = encoding === 'utf-8' ? undefined : transcoder(encoding, !plan.replaces);
  for (let chunk: Buffer | undefined = head; chunk; chunk = await next())
    yield convert?.(chunk) ?? chunk;
  if (convert) yield convert();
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
