import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { CSV } from '#internal/connectors/reading/csv-format.js';
import { gunzip } from '#internal/connectors/reading/gunzip.js';
import { JSON_ARRAY } from '#internal/connectors/reading/json-array.js';
import { JSON_LINES, LINES } from '#internal/connectors/reading/line-formats.js';
import { deadline, range } from '../support/jobs.js';
import { readAll, seeded } from './readers.js';
import { numbered, scratch } from './scratch.js';

const read = (t, file, options, format = LINES) => readAll(format, scratch(t, { file }), options);
const hex = (digits) => Buffer.from(digits, 'hex');

const READERS = [
  [LINES, 'Köln\n', 'Köln'],
  [JSON_LINES, '"Köln"\n', 'Köln'],
  [JSON_ARRAY, '["Köln"]', 'Köln'],
  [CSV, 'city\nKöln\n', { city: 'Köln' }],
];

for (const [format, text, record] of READERS) {
  test(`in ${format.name}, a byte order mark decides the encoding`, async (t) => {
    const marked = (encoding) => Buffer.from(`\ufeff${text}`, encoding);
    const forms = [marked('utf8'), marked('utf16le'), marked('utf16le').swap16()];
    const folder = scratch(
      t,
      Object.fromEntries(
        forms.flatMap((bytes, i) => [
          [i, bytes],
          [`${i}.gz`, gzipSync(bytes)],
        ]),
      ),
    );
    for (const encoding of [undefined, 'utf-16le', 'windows-1252']) {
      assert.deepEqual(await readAll(format, folder, { encoding }), Array(6).fill(record));
    }
  });

  test(`${format.name} takes parse, and can replace a stray byte`, async (t) => {
    const options = { parse: JSON.stringify, invalidBytes: 'replace' };
    const stray = Buffer.from(text, 'latin1');
    assert.deepEqual(await read(t, stray, options, format), [
      JSON.stringify(record).replace('ö', '\ufffd'),
    ]);
    await assert.rejects(read(t, stray, {}, format), /invalidBytes: 'replace'/);
    assert.deepEqual(await read(t, text, { parse: assert.fail, onBadRecord: 'skip' }, format), []);
  });
}

test('encodings are read as the web defines them', async (t) => {
  assert.deepEqual(await read(t, hex('8c63b9e6'), { encoding: 'euc-kr' }), ['똠방']);
  assert.deepEqual(await read(t, hex('95328236a2e3'), { encoding: 'gbk' }), ['𠀀€']);
  const options = { encoding: 'shift_jis', invalidBytes: 'replace' };
  assert.deepEqual(await read(t, hex('61ff62'), options), ['a\ufffdb']);
});

test('a UTF-8 file is not read as UTF-16 because an option says so', async (t) => {
  await assert.rejects(read(t, 'a,b\n1,2\n', { encoding: 'utf-16le' }, CSV), /is not UTF-16/);
});

const tar = Buffer.alloc(1024);
tar.write('a.log');
tar.write('ustar\x0000', 257);

for (const [bytes, message] of [
  [hex('28b52ffd2402'), /zstd -dc FILE \|/],
  [hex('425a6839314159265359'), /bzip2 -dc FILE \|/],
  [hex('fd377a585a000004'), /xz -dc FILE \|/],
  [tar, /tar archive.*tar -xOf FILE \|/],
  [hex('fffe000061000000'), /UTF-32/],
]) {
  test(`content that is no text is named: ${message.source}`, async (t) => {
    for (const files of [{ a: bytes }, { 'a.tgz': gzipSync(bytes) }]) {
      const options = { encoding: 'windows-1252', invalidBytes: 'replace', onBadRecord: 'skip' };
      await assert.rejects(readAll(LINES, scratch(t, files), options), message);
    }
  });
}

test('zeros after gzip members drop nothing, wherever the chunks end', deadline, async () => {
  for (const seed of range(60)) {
    const random = seeded(seed);
    const texts = range(1 + random(4)).map(() => numbered(random(2) * random(9000)));
    const pieces = texts.flatMap((text) => [gzipSync(text), Buffer.alloc(random(3) * random(300))]);
    const whole = Buffer.concat(pieces);
    const chunks = seed % 2 ? pieces.filter(({ length }) => length > 0) : [];
    for (let at = 0; seed % 2 === 0 && at < whole.length;)
      chunks.push(whole.subarray(at, (at += 1 + random(500))));
    let unpacked = '';
    for await (const chunk of gunzip(chunks.values(), 1024)) unpacked += chunk;
    assert.equal(unpacked, texts.join(''), `seed ${seed}`);
  }
});

test('what follows those zeros must be gzip too', async (t) => {
  const file = Buffer.concat([gzipSync('a\n'), Buffer.from('\0\0more text\n')]);
  await assert.rejects(read(t, file, { gzip: true }), /gzip data is cut off or damaged/);
});

test('a 16 MB cell of doubled quotes is read in a small heap', deadline, (t) => {
  const folder = scratch(t, { a: `id,text\n1,"${'""'.repeat(8_000_000)}"\n` });
  const script = `
    import { CSV } from '#internal/connectors/reading/csv-format.js';
    import { readAll } from './readers.js';
    const [{ text }] = await readAll(CSV, process.argv[1]);
    console.log(text === '"'.repeat(8_000_000));`;
  const flags = ['--max-old-space-size=150', '--input-type=module', '-e', script, folder];
  const { stdout, stderr } = spawnSync(process.execPath, flags, {
    cwd: import.meta.dirname,
    encoding: 'utf8',
  });
  assert.equal(stdout, 'true\n', stderr);
});
