import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { InputError, PlanError, show } from '../../core/errors.js';

/** How much of a file's start `encodingOf` wants to see. */
export const HEAD_BYTES = 4096;

const NEVER_IN_UTF8 = 0xff;

/** The web's decoders, as Node's own garble several encodings. Slow to load, so loaded on demand. */
const whatwg = (): typeof import('@exodus/bytes/encoding.js') =>
  createRequire(import.meta.url)('@exodus/bytes/encoding.js');

const piped = (what: string, command: string): string =>
  `is ${what}. Unpack it first, or have the job read '-' and run: ${command} | millrace run JOB`;

/** How files that are not text begin, in hex. Skipping their bad lines would leave nonsense. */
const SIGNATURES: readonly (readonly [RegExp, string])[] = [
  [
    /^1f8b/,
    'is gzipped. End its name in .gz, or give { gzip: true }. If you have, it is gzipped twice: unpack it once first.',
  ],
  [/^(28b52ffd|502a4d18)/, piped('packed with zstd', 'zstd -dc FILE')],
  [/^425a683.(314159265359|177245385090)/, piped('packed with bzip2', 'bzip2 -dc FILE')],
  [/^fd377a585a00/, piped('packed with xz', 'xz -dc FILE')],
  [/^04224d18/, piped('packed with lz4', 'lz4 -dc FILE')],
  [/^.{514}7573746172(00|202000)/, piped('a tar archive', 'tar -xOf FILE')],
  [/^377abcaf271c/, 'is a 7z archive. Unpack it first.'],
  [
    /^(504b0304|d0cf11e0)/,
    'is a zip archive or a workbook, not text. Unpack it, or save it as text.',
  ],
  [/^5041523115/, 'is Parquet, not text. Export it as CSV or JSON Lines.'],
  [/^(fffe0000|0000feff)/, 'is UTF-32. Convert it first: iconv -f UTF-32 -t UTF-8 FILE'],
];

/** ASCII in UTF-16 with no byte order mark. */
const UNMARKED: readonly (readonly [RegExp, string])[] = [
  [/^((?!00)..00){2}/, "is UTF-16. Give { encoding: 'utf-16le' }."],
  [/^(00(?!00)..){2}/, "is UTF-16. Give { encoding: 'utf-16be' }."],
];

export function checkEncoding(label: string | undefined): string {
  try {
    return label === undefined ? 'utf-8' : new (whatwg().TextDecoder)(label).encoding;
  } catch {
    throw new PlanError(
      `The encoding ${show(label)} is unknown. Give one such as 'utf-16le' or 'windows-1252'.`,
    );
  }
}

/** The encoding of a file that begins with `head`. Refuses one that cannot be text in it. */
export function encodingOf(head: Buffer, stated: string, fileName: string): string {
  const marked = head[0] > 0x7f ? whatwg().getBOMEncoding(head) : null;
  const encoding = marked ?? stated;
  const isWide = encoding.startsWith('utf-16');
  const hex = head.toString('hex', 0, 512);
  const signatures = isWide ? SIGNATURES : [...SIGNATURES, ...UNMARKED];
  let problem = signatures.find(([signature]) => signature.test(hex))?.[1];
  const lines = head.subarray(0, head.lastIndexOf('\n') + 1);
  // Every line break in UTF-16 has a zero byte.
  if (isWide && lines.length > 1 && !head.includes(0) && isUtf8(lines)) {
    problem ??=
      'is not UTF-16. Leave out the option encoding, which a file with a byte order mark does not need.';
  }
  if (problem !== undefined) throw new InputError(`the file ${problem}`, fileName, 1);
  return encoding;
}

/**
 * Gives a function that turns each chunk into UTF-8, and is last called with none. With `marksFaults`,
 * bytes that are invalid in the encoding come out invalid in UTF-8, and so fault their own line.
 */
export function transcoder(encoding: string, marksFaults: boolean): (chunk?: Buffer) => Buffer {
  const { TextDecoder } = whatwg();
  const lenient = new TextDecoder(encoding);
  // Only a strict decoder tells a fault from a U+FFFD that the text really holds.
  const strict = new TextDecoder(encoding, { fatal: true });
  let faulty = false;
  return (chunk) => {
    const options = { stream: chunk !== undefined };
    try {
      if (marksFaults && !faulty) strict.decode(chunk, options);
    } catch {
      faulty = true;
    }
    const bytes = Buffer.from(lenient.decode(chunk, options));
    if (!faulty) return bytes;
    for (let at = 0; (at = bytes.indexOf('\ufffd', at)) >= 0;) bytes[at] = NEVER_IN_UTF8;
    return bytes;
  };
}
