import { checkFlag, checkText } from '../../core/checks.js';
import { messageOf, PlanError } from '../../core/errors.js';
import { type ErrorType, withCodeOf } from '../../core/system-errors.js';
import type { Host } from '../../operators/host.js';
import type { Operator, OperatorDefinition } from '../../operators/operator.js';
import { SharedHeaders } from '../shared-headers.js';
import type { Format, Formatter, WriteOptions } from './format.js';
import { openOutlet, type Outlet } from './outlets.js';
import { type Destination, openTarget } from './targets.js';

const BLOCK_CHARACTERS = 1 << 16;
/** Each block is packed alone, so that a file may end, or join another, after any of them. */
const PACKED_BLOCK_CHARACTERS = 1 << 18;

interface Settings {
  readonly path: string;
  readonly format: Format;
  readonly gzip: boolean;
}

interface Shared {
  readonly destination: Destination;
  readonly formatting: SharedArrayBuffer | undefined;
  /** The `SharedHeaders` of its sources. */
  readonly headers: readonly SharedArrayBuffer[];
}

interface Saved {
  readonly place: string;
  readonly extension: string;
  readonly header: string;
  readonly formatting: unknown;
  readonly target: unknown;
  /** Until the columns are settled. Rows may wait in state, from files that are not read again. */
  readonly headersRead?: string[][];
}

function allOf(headers: Shared['headers']): string[][] {
  return headers.flatMap((buffer) => new SharedHeaders(buffer).all);
}

/** `sources` are what the sink's sources share. */
function headersOf(
  sources: readonly unknown[],
  saved: readonly string[][] = [],
): Shared['headers'] {
  const buffers = sources.flatMap(
    (shared) => (shared as { headers?: SharedArrayBuffer } | undefined)?.headers ?? [],
  );
  if (saved.length === 0) return buffers;
  const earlier = SharedHeaders.allocate();
  for (const names of saved) new SharedHeaders(earlier).add(names);
  return [earlier, ...buffers];
}

type Encode = (text: string) => Uint8Array;

function utf8(text: string): Uint8Array {
  if (text.isWellFormed()) return Buffer.from(text);
  throw new TypeError(
    'A record holds half of a surrogate pair, which UTF-8 cannot store. ' +
      'Cut strings between characters, or mend them with toWellFormed().',
  );
}

async function encoder(gzip: boolean): Promise<Encode> {
  if (!gzip) return utf8;
  const { gzipSync } = await import('node:zlib');
  return (text) => gzipSync(utf8(text));
}

function cannotWrite(path: string, cause: unknown, type?: ErrorType): Error {
  return withCodeOf(cause, `Cannot write ${path}: ${messageOf(cause)}`, type);
}

function blockWriter(host: Host, { path, format, gzip }: Settings): Operator {
  const { destination, formatting, headers } = host.shared as Shared;
  const blockSize = gzip ? PACKED_BLOCK_CHARACTERS : BLOCK_CHARACTERS;
  let formatter: Formatter;
  let encode: Encode;
  let outlet: Outlet | undefined;

  function write(text: string): void {
    try {
      outlet!.write(encode(text), () => encode(formatter.header()));
    } catch (error) {
      throw cannotWrite(path, error);
    }
  }

  function writeWaiting(): void {
    const text = formatter.take();
    if (text !== '') write(text);
  }

  return {
    async open() {
      formatter = await format.open(formatting, {
        counter: host.counter,
        headersRead: () => allOf(headers),
      });
      encode = await encoder(gzip);
      outlet = openOutlet(destination, host);
    },
    push(value) {
      try {
        if (formatter.add(value) >= blockSize) writeWaiting();
      } catch (error) {
        throw host.fail(error);
      }
    },
    flush() {
      if (outlet?.live) writeWaiting();
    },
    beforeBarrier: writeWaiting,
    note: () => outlet!.note?.(),
    end() {
      writeWaiting();
      // With no records, nothing has written the header yet. A file gets it when it is published.
      if (outlet!.live && formatter.header() !== '') write('');
    },
    close: () => outlet?.close(),
  };
}

/** Writes to one file, a folder of parts, a device or standard output. */
export function fileSink(path: string, format: Format, options: WriteOptions): OperatorDefinition {
  checkText(`${format.method}'s path`, path);
  const gzip = checkFlag(`${format.method}'s gzip`, options.gzip) ?? /\.gz[/\\]?$/i.test(path);
  const failed = (error: unknown): never => {
    throw cannotWrite(path, error);
  };
  return {
    name: format.name,
    onlyReads: true,
    followsInput: true,
    create: (host) => blockWriter(host, { path, format, gzip }),
    async coordinate(setup) {
      const saved = setup.restored as Saved | undefined;
      const formatting = format.share?.(saved?.formatting);
      const headers = formatting ? headersOf(setup.sources, saved?.headersRead) : [];
      const extension = format.extension + (gzip ? '.gz' : '');
      const header = async (): Promise<string> => (await format.open(formatting)).header();
      const emptyOutput = async (): Promise<Uint8Array> => (await encoder(gzip))(await header());
      if (saved && (saved.extension !== extension || saved.header !== (await header()))) {
        throw new PlanError(
          `Cannot write ${path}: the checkpoint holds output in another format, or with other columns. ` +
            'Change the sink back, or delete the checkpoint folder to start again.',
        );
      }
      const targetSetup = { ...setup, restored: saved?.target, extension, emptyOutput };
      const target = await openTarget(path, targetSetup, saved?.place).catch((error: unknown) => {
        throw cannotWrite(path, error, PlanError);
      });
      return {
        shared: { destination: target.shared, formatting, headers } satisfies Shared,
        async save(notes): Promise<Saved> {
          const agreed = formatting && format.save?.(formatting);
          return {
            place: target.place,
            extension,
            // From a copy, as a subtask may settle the columns meanwhile.
            header: (await format.open(format.share?.(agreed))).header(),
            formatting: agreed,
            headersRead: agreed ? [] : allOf(headers),
            target: await Promise.resolve(target.save?.(notes)).catch(failed),
          };
        },
        checkpointed: async () => target.checkpointed?.().catch(failed),
        prepare: async (input) => target.prepare?.(input).catch(failed),
        commit: async () => target.commit?.().catch(failed),
        abort: target.abort,
      };
    },
  };
}
