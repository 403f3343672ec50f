import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { outputTag } from 'millrace';
import { CSV } from '#internal/connectors/reading/csv-format.js';
import { assertSameRecords, range } from '../support/jobs.js';
import { readAll, seeded } from './readers.js';
import { scratch } from './scratch.js';

const readPath = async (path, options = {}) => readAll(CSV, path, options);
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
  ['a space after each comma', 'id, name\n007, "Zoë"\n"0E8" , 日本\n'],
  ['spaces in the header alone', 'id, name\n007,Zoë\n0E8,日本\n'],
  ['a second header', 'id,name\n007,Zoë\nid,name\n0E8,日本\n'],
  ['a second header with a BOM', '\ufeff"id",name\r\n007,Zoë\r\n\ufeff"id",name\r\n0E8,日本\r\n'],
  ['a second, replaced header', 'x,y\n007,Zoë\nx,y\n0E8,日本\n', { columns: ['id', 'name'] }],
  ['zeros from log rotation', 'id,name\n007,Zoë\n\0\0\0"0E8",日本\n\0\0'],
  ['a title', 'The "list\nid,name\n007,Zoë\n0E8,日本\n', { skipLines: 1 }],
  ['a duplicate header', 'x,x\n007,Zoë\n0E8,日本\n', { columns: ['id', 'name'] }],
  ['no header', '007,Zoë\n0E8,日本\n', { header: false, columns: ['id', 'name'] }],
  ['UTF-16', Buffer.from('\ufeffid\tname\n007\tZoë\n0E8\t日本', 'utf16le')],
]) {
  test(`CSV with ${what} gives the clean rows`, async (t) => {
    assert.deepEqual(await read(t, content, options), CLEAN);
  });
}

for (const [what, content, line, message, options] of [
  ['a title', 'Report\na;b\n1;2\n', 1, /skipLines/, { onBadRecord: 'skip' }],
  ['a title with a comma', 'Sales, North\nid,name\n1,Ann\n', 1, /title.*skipLines/],
  ['a narrow title', 'Sales, 2024\na,b,c\n1,2,3\n', 1, /skipLines/, { onBadRecord: 'skip' }],
  ['a dated title', 'Jan 5, 2024\na;b\n1;2,5\n2;3,5\n', 1, /skipLines/, { onBadRecord: 'skip' }],
  ['a space before a quote', 'a,b\n1, "2, 3"\n', 2, /trim: true/],
  ['an open quote after a space', 'a, b\n1, "2\n', 2, /not closed/],
  ['backslash quotes', 'a,b\n1,"say \\"hi\\" now"\n', 2, /escape: '\\\\'/],
  ['quotes that join rows', 'a\tb\n1\t"x\n2\ty"\n', 2, /quote: false/, { onBadRecord: 'skip' }],
  ['a quoted nickname', 'a\tb\n1\t"Al" Lee\n', 2, /quote: false/],
  ['a reordered header', 'a,b\n1,2\nb,a\n2,1\n', 3, /another order/, { onBadRecord: 'skip' }],
  ['a lone name again', 'word\nx\nword\n', 3, /keepRepeatedHeaders/],
  ['a column too few', '\na,b\n1,2\n', 2, /'c'.*'a', 'b'/, { schema: { c: 'string' } }],
  ['a header of two rows', 'x,,y,,z\na,b,c,d,e\n', 1, /column unnamed.*skipLines/],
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

for (const [what, content, cells, options] of [
  [
    'a date among semicolons',
    '1;Jan 5, 2024\n',
    ['1', 'Jan 5, 2024'],
    { header: false, columns: ['a', 'b'] },
  ],
  ['dates in every row', 'a;Jan 5, 2024\n1;Feb 6, 2024\n', ['1', 'Feb 6, 2024']],
  ['a decimal comma', '1;2,5;3\n', ['1', '2,5', '3'], { header: false, columns: ['a', 'b', 'c'] }],
  ['quoted commas among tabs', 'a\t"b,c"\n1\t"2,3"\n', ['1', '2,3']],
  ['spaces inside quotes', 'a, b\n1, " x, ""y""\n"\n', ['1', ' x, "y"\n']],
  ['spaces that trim removes', 'a,b\n1, " x "\n', ['1', 'x'], { trim: true }],
  ['spaces that are kept', 'a, b\n1, "x"\n', ['1', ' "x"'], { trim: false }],
  ['a name that ends as a space does in Latin-1', 'città,b\n 1,2\n', [' 1', '2']],
  ['quotes as text', 'a\tb\n"1\t2"\n', ['"1', '2"'], { quote: false }],
  ['quotes that do join lines', 'a\tb\n1\t"x\n2\ty"\n', ['1', 'x\n2\ty'], { quote: true }],
  ['a line break in a TSV', 'a\tb\n1\t"x\ny"\n', ['1', 'x\ny']],
  [
    'backslashes',
    'a,b,c,d\n"\\"x\\",","C:\\\\",\\\\n,""\n',
    ['"x",', 'C:\\', '\\\\n', ''],
    { escape: '\\' },
  ],
  ['a lone name that is data', 'word\nword\n', ['word'], { keepRepeatedHeaders: true }],
  ['a lone name that is not', 'word\nword\nx\n', ['x'], { keepRepeatedHeaders: false }],
]) {
  test(`a row with ${what} has its true cells`, async (t) => {
    assert.deepEqual((await read(t, content, options)).map(Object.values), [cells]);
  });
}

test('a schema picks columns and converts their cells', async (t) => {
  for (const [type, good, bad] of [
    ['integer', { ' 7': 7, '-3.0': -3 }, ['', '1.5', '1.000', '0x10', '9007199254740993']],
    ['bigint', { '9007199254740993': 2n ** 53n + 1n }, ['', '1e3']],
    ['number?', { '': null, '-1.5e3': -1500, '.5': 0.5 }, ['1,5', 'NaN', '1e999', '0b1']],
    ['boolean', { TRUE: true, no: false, 0: false }, ['', 'maybe']],
    ['string', { '': '', ' 007': ' 007' }, []],
    ['string?', { '': null }, []],
    [
      'date',
      {
        '2024-02-29': new Date(Date.UTC(2024, 1, 29)),
        '2024-07-01 12:30:15.25': new Date(Date.UTC(2024, 6, 1, 12, 30, 15, 250)),
        '2024/07/01T00:30+0200': new Date(Date.UTC(2024, 5, 30, 22, 30)),
      },
      ['2023-02-29', '01/02/2024', '2024-01-01 25:00', '5', ''],
    ],
  ]) {
    const content = `other;x\n${[...Object.keys(good), ...bad].map((cell) => `o;${cell}\n`).join('')}`;
    const options = { schema: { x: type }, onBadRecord: outputTag('bad'), bad: [] };
    assert.deepEqual(
      await read(t, content, options),
      Object.values(good).map((x) => ({ x })),
    );
    assert.deepEqual(
      options.bad.map(({ text }) => text.slice(2)),
      bad,
    );
    for (const { error } of options.bad) assert.match(error, /the column 'x' (holds|is empty)/);
  }
});

test('one bad row does not make the header a title', async (t) => {
  const rows = await read(t, 'a,b\n1,x|y\n2|z\n', { onBadRecord: 'skip' });
  assert.deepEqual(rows, [{ a: '1', b: 'x|y' }]);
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
  assert.deepEqual(
    await readPath(scratch(t, { ...files }), { keepRepeatedHeaders: true }),
    expected,
  );
});

test('random tables with bad rows are read exactly, with true lines', async (t) => {
  const parse = (row) => (row.id.startsWith('!') ? assert.fail('no') : row);
  for (let seed = 1; seed <= 40; seed++) {
    const random = seeded(seed);
    const delimiter = ',;\t'[random(3)];
    const breaks = [['\n'], ['\r\n'], ['\r'], ['\n', '\r\n', '\r']][random(4)];
    const escape = seed % 4 < 2 ? undefined : '\\';
    const gap = seed % 3 === 0 ? ' ' : '';
    const pieces = ['\\', 'a', 'é', '😀', '\ufeff', ' ', '"', delimiter, ...breaks];
    const cell = () =>
      range(random(random(400) ? 5 : 6000))
        .map(() => pieces[random(pieces.length)])
        .join('');
    const quoted = (text) =>
      /^"|[\r\n,;\t]/.test(text) || (gap && text !== text.trim())
        ? `"${escape ? text.replace(/["\\]/g, '\\$&') : text.replaceAll('"', '""')}"`
        : text;
    const [good, expectedBad, bad] = [[], [], []];
    let content = `${['a', 'id', 'b'].join(delimiter + gap)}\n`;
    let line = 2;
    for (let id = random(1500); id > 0; id--) {
      const fault = random(seed % 2 ? 30 : 900);
      const row = { a: cell(), id: `${fault === 0 ? '!' : ''}${id}`, b: cell() };
      const cells = Object.values(row).map(quoted);
      if (fault === 1) cells.push('extra');
      if (fault === 2) cells[1] = '"a"b';
      const text = cells.join(delimiter + gap);
      if (fault < 3) expectedBad.push([line, text]);
      else good.push(row);
      content += text + breaks[random(breaks.length)];
      line += text.split(/\r\n|\r|\n/).length;
    }
    const options = {
      parallelism: 1 + random(4),
      quote: true,
      escape,
      onBadRecord: outputTag('bad'),
    };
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
    { schema: { a: 'int' } },
    { escape: '/' },
    { invalidBytes: 'skip' },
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
