import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { outputTag } from 'millrace';
import { csvFormat } from '#internal/connectors/reading/csv-format.js';
import { assertSameRecords, range } from '../support/jobs.js';
import { readAll, seeded } from './readers.js';
import { scratch } from './scratch.js';

const readPath = async (path, options = {}) => readAll(csvFormat(options), path, options);
const read = (t, content, options) => readPath(scratch(t, { 'in.csv': content }), options);

const CLEAN = [
  { id: '007', name: 'Zoë' },
  { id: '0E8', name: '日本' },
];

for (const [what, content, options] of [
  ['commas', 'id,name\n007,Zoë\n0E8,日本\n'],
  ['a BOM, CRLF and no final break', '\ufeff"id",name\r\n007,Zoë\r\n0E8,日本'],
  ['mixed line breaks', 'id,name\r007,Zoë\r\n0E8,日本\n'],
  ['blank rows', '\n,\nid,name\n\n007,Zoë\n,\n  \n0E8,日本\n\n'],
  ['semicolons', 'id;name\n007;Zoë\n0E8;日本\n'],
  ['tabs', 'id\tname\n007\tZoë\n0E8\t日本\n'],
  ['a sep= line', 'sep=:\nid:name\n007:Zoë\n0E8:日本\n'],
  ['empty columns on the right', 'id,name,,\n007,Zoë,,\n0E8,日本,,\n'],
  ['padded cells', 'id, name\n007, Zoë\n0E8 , 日本\n', { trim: true }],
  ['a title', 'The "list\nid,name\n007,Zoë\n0E8,日本\n', { skipLines: 1 }],
  ['a duplicate header', 'x,x\n007,Zoë\n0E8,日本\n', { columns: ['id', 'name'] }],
  ['no header', '007,Zoë\n0E8,日本\n', { header: false, columns: ['id', 'name'] }],
  ['UTF-16', Buffer.from('\ufeffid\tname\n007\tZoë\n0E8\t日本', 'utf16le'), { encoding: 'utf-16' }],
]) {
  test(`CSV with ${what} gives the clean rows`, async (t) => {
    assert.deepEqual(await read(t, content, options), CLEAN);
  });
}

for (const [what, content, line, message, options] of [
  ['a title', 'Report\na;b\n1;2\n', 1, /skipLines/, { onBadRecord: 'skip' }],
  ['a padded header', 'a, b\n1, 2\n', 1, /trim: true/],
  ['a space before a quote', 'a, b\n1, "2"\n', 2, /before its opening/, { trim: true }],
  ['a padded title', 'Report,,\na,b,c\n1,2,3\n', 1, /skipLines/],
  ['a duplicate header', '\na,b,a\n1,2,3\n', 2, /duplicate.*'a'.*columns/],
  ['two possible delimiters', 'a;b,c\n1;2,3\n', 1, /option delimiter/],
  ['a short row', 'a,b\n"1\n",2\n3\n', 4, /1 cell, but the header has 2.*ragged/],
  ['a long row', 'a,b\n1,2,3\n', 2, /3 cells.*columns/, { ragged: true }],
  ['text after a quote', 'a,b\n1,2\n"x"y,2\n"3",4\n', 3, /closing quote/],
  ['an open quote', 'a,b\n1,2\n3,"4\n5,6\n', 3, /not closed/],
  [
    'an open quote above good rows',
    'a,b\n1,"2\n3,4\n',
    2,
    /runs on.*output tag/,
    { onBadRecord: 'skip' },
  ],
  ['Latin-1 bytes', Buffer.from('a,b\n1,2\né,3\n', 'latin1'), 3, /encoding/],
  ['unstated UTF-16', Buffer.from('a,b\n1,2\n', 'utf16le'), 1, /utf-16le/, { onBadRecord: 'skip' }],
  ['an async parse', 'a\n1\n', 2, /promise/, { parse: async () => 1, onBadRecord: 'skip' }],
]) {
  test(`CSV with ${what} is refused with its line and the way out`, async (t) => {
    await assert.rejects(read(t, content, options), { name: 'InputError', line, message });
  });
}

test('the rows below decide between delimiters that are both in the header', async (t) => {
  const rows = await read(t, 'a;b, c\n1;2\n3;4,5\n');
  assert.deepEqual(rows[1], { a: '3', 'b, c': '4,5' });
});

test('short and empty rows are kept when quoted or asked for', async (t) => {
  const empty = { a: '', b: '' };
  assert.deepEqual(await read(t, 'a,b\n1\n', { ragged: true }), [{ a: '1', b: '' }]);
  assert.deepEqual(await read(t, 'a,b\n"",\n,\n'), [empty]);
  assert.deepEqual(await read(t, 'a,b\n\n,\n', { keepEmptyRows: true }), [empty]);
  assert.deepEqual(await read(t, 'a\n""\n\n'), [{ a: '' }]);
  assert.deepEqual(await read(t, 'a,b'), []);
  assert.deepEqual(await read(t, ''), []);
});

test('column names are data, and each file has its own', async (t) => {
  const names = ['__proto__', 'constructor', "']+exit()//", '0'];
  const wide = range(1500).map((index) => `c${index}`);
  const files = [names, wide].map((header) => `${header}\n${header}\n`);
  const expected = [names, wide].map((header) => Object.fromEntries(header.map((n) => [n, n])));
  assert.deepEqual(await readPath(scratch(t, { ...files })), expected);
});

test('random tables with bad rows are read exactly, with true lines', async (t) => {
  const parse = (row) => (row.id.startsWith('!') ? assert.fail('no') : row);
  for (let seed = 1; seed <= 40; seed++) {
    const random = seeded(seed);
    const delimiter = ',;\t'[random(3)];
    const breaks = [['\n'], ['\r\n'], ['\r'], ['\n', '\r\n', '\r']][random(4)];
    const pieces = ['a', 'é', '😀', '\ufeff', ' ', '"', delimiter, ...breaks];
    const cell = () =>
      range(random(random(400) ? 5 : 6000))
        .map(() => pieces[random(pieces.length)])
        .join('');
    const quoted = (text) =>
      /^"|[\r\n,;\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
    const [good, expectedBad, bad] = [[], [], []];
    let content = `a${delimiter}id${delimiter}b\n`;
    let line = 2;
    for (let id = random(1500); id > 0; id--) {
      const fault = random(seed % 2 ? 30 : 900);
      const row = { a: cell(), id: `${fault === 0 ? '!' : ''}${id}`, b: cell() };
      const cells = Object.values(row).map(quoted);
      if (fault === 1) cells.push('extra');
      if (fault === 2) cells[1] = '"a"b';
      const text = cells.join(delimiter);
      if (fault < 3) expectedBad.push([line, text]);
      else good.push(row);
      content += text + breaks[random(breaks.length)];
      line += text.split(/\r\n|\r|\n/).length;
    }
    const options = { parallelism: 1 + random(4), onBadRecord: outputTag('bad') };
    assertSameRecords(await read(t, content, { ...options, parse, random, bad }), good, `${seed}`);
    const found = bad.map((record) => [record.line, record.text]).sort((a, b) => a[0] - b[0]);
    assert.deepEqual(found, expectedBad, `seed ${seed}`);
  }
});

test('options that cannot work are refused', async (t) => {
  for (const options of [
    { delimiter: '::' },
    { header: false },
    { columns: ['a', 'a'] },
    { encoding: 'klingon' },
    { onBadRecord: 'ignore' },
    { separator: ';' },
  ]) {
    const message = new RegExp(Object.keys(options)[0]);
    await assert.rejects(read(t, 'a\n', options), { name: 'PlanError', message });
  }
});

const spectrum = fileURLToPath(new URL('../../../shared/csv-spectrum', import.meta.url));

test('the csv-spectrum cases give their rows', { skip: !existsSync(spectrum) }, async () => {
  // That one pair disagrees with itself.
  const names = readdirSync(join(spectrum, 'csvs')).filter((name) => !name.startsWith('location'));
  assert.ok(names.length > 0);
  for (const name of names) {
    const expected = readFileSync(join(spectrum, 'json', name.replace(/csv$/, 'json')), 'utf8');
    assert.deepEqual(await readPath(join(spectrum, 'csvs', name)), JSON.parse(expected), name);
  }
});

test('malformed quotes that hide no other row can be skipped', async (t) => {
  const rows = await read(t, 'a,b\n"x"y,2\n3,4\n5,"6\n', { onBadRecord: 'skip' });
  assert.deepEqual(rows, [{ a: '3', b: '4' }]);
});
