import { checkFlag, checkText } from '../../core/checks.js';
import { messageOf, PlanError } from '../../core/errors.js';
import type { Host, Operator, OperatorDefinition } from '../../operators/operator.js';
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

function cannotWrite(
  path: string,
  cause: unknown,
  type: ErrorConstructor | typeof PlanError = Error,
): Error {
  const { code } = cause as NodeJS.ErrnoException;
  const error = new type(`Cannot write ${path}: ${messageOf(cause)}`, { cause });
  return Object.assign(error, code && { code });
}

function blockWriter(host: Host, { path, format, gzip }: Settings): Operator {
  const { destination, formatting } = host.shared as Shared;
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
      formatter = await format.open(formatting);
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
      const formatting = format.share?.();
      const target = await openTarget(path, {
        ...setup,
        extension: format.extension + (gzip ? '.gz' : ''),
        emptyOutput: async () => (await encoder(gzip))((await format.open(formatting)).header()),
      }).catch((error: unknown) => {
        throw cannotWrite(path, error, PlanError);
      });
      return {
        shared: { destination: target.shared, formatting } satisfies Shared,
        prepare: async (input) => target.prepare?.(input).catch(failed),
        commit: async () => target.commit?.().catch(failed),
        abort: target.abort,
      };
    },
  };
}
