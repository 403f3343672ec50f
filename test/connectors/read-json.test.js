import assert from 'node:assert/strict';
import { test } from 'node:test';
import { outputTag } from 'millrace';
import { JSON_ARRAY } from '#internal/connectors/reading/json-array.js';
import { mayHoldBigInteger } from '#internal/connectors/reading/json-values.js';
import { JSON_LINES } from '#internal/connectors/reading/line-formats.js';
import { assertSameRecords, range } from '../support/jobs.js';
import { readAll, seeded } from './readers.js';
import { numbered, scratch } from './scratch.js';

const read = (t, format, file, settings) => readAll(format, scratch(t, { file }), settings);

function randomValue(random, depth = 0) {
  const text = () =>
    range(random(random(500) ? 6 : 9000))
      .map(() => '"\\,[]{}é\n'[random(9)])
      .join('');
  const some = () => range(random(4)).map(() => randomValue(random, depth + 1));
  const object = () => Object.fromEntries(some().map((value) => [text(), value]));
  return [() => random(99), () => null, text, some, object][random(depth < 3 ? 5 : 3)]();
}

test('JSON Lines may have a BOM, CRLF and blank lines', async (t) => {
  const records = await read(t, JSON_LINES, '\ufeff{"a":1}\r\n\r\n \t\n null\n"é"');
  assert.deepEqual(records, [{ a: 1 }, null, 'é']);
});

test('an array read as JSON Lines points to the other reader', async (t) => {
  await assert.rejects(read(t, JSON_LINES, '[\n1\n]'), { line: 1, message: /readJsonArray/ });
});

test('random arrays give their elements, however they are laid out and shared', async (t) => {
  for (let seed = 1; seed <= 30; seed++) {
    const random = seeded(seed);
    const values = range(random(seed % 5 ? 1500 : 2)).map(() => randomValue(random));
    const content = `${['', '\ufeff', '\n '][random(3)]}${JSON.stringify(values, null, random(3))}\n`;
    assert.deepEqual(await read(t, JSON_ARRAY, content), values, `seed ${seed}`);
    assertSameRecords(await read(t, JSON_ARRAY, content, { parallelism: 3, random }), values);
  }
});

test('a bad element goes to the tag, and its neighbours are read', async (t) => {
  const bad = [];
  const content = `[${numbered(5000, ',\n')}{"a":\nx} ,\n5000,]`;
  const records = await read(t, JSON_ARRAY, content, { onBadRecord: outputTag('bad'), bad });
  assert.deepEqual(records, range(5001));
  assert.deepEqual(
    bad.map(({ line, text }) => `${line} ${text}`),
    ['5001 {"a":\nx}', '5003 '],
  );
  assert.match(bad[1].error, /comma too many/);
});

for (const [what, content, line, message] of [
  ['starts with a comment', '// note\n[1]', 1, /starts with '\/\/ note'/],
  ['is empty', '', 1, /empty/],
  ['is an object', `\n{"a":[${numbered(5000, ',')}0]}`, 2, /at: 'data.items'.*readJsonLines/],
  ['is cut off after a comma', `[${numbered(5000, ',\n')}`, 5001, /cut off/],
  ['is cut off in an element', `[${numbered(5000, ',\n')}[1]`, 5001, /cut off/],
  ['goes on after its end', `[1]\n${numbered(5000)}`, 2, /text follows/],
]) {
  test(`an array file that ${what} fails even when bad records are skipped`, async (t) => {
    await assert.rejects(read(t, JSON_ARRAY, content, { onBadRecord: 'skip' }), { line, message });
  });
}

test('integers past 2^53 are bigints, and all else is as JSON.parse has it', async (t) => {
  const text =
    '{"a":[9007199254740991,-9007199254740993],"b":1e20,"__proto__":1,"c":0,"c":"1500000000000000001"}';
  const exact = Object.assign(JSON.parse(text), { a: [2 ** 53 - 1, -(2n ** 53n) - 1n] });
  for (const [format, content] of [
    [JSON_LINES, `1\n${text}\n1500000000000000001`],
    [JSON_ARRAY, `[1, ${text} ,1500000000000000001]`],
  ]) {
    assert.deepEqual(await read(t, format, content), [1, exact, 1500000000000000001n]);
    const rounded = await read(t, format, content, { bigIntegers: 'round' });
    assert.deepEqual(rounded, [1, JSON.parse(text), 1.5e18]);
  }
});

test('a lone big integer is found at any offset, whatever stands before it', () => {
  const holds = (text) => mayHoldBigInteger(Buffer.from(text));
  for (const pad of range(20).map((length) => ' '.repeat(length))) {
    for (const before of ['', '-', '[', '{"a":', '{"1234567":', '[0.12345678,', '["12345678",']) {
      for (const digits of ['9007199254740992', '10000000000000000', '7'.repeat(400)])
        assert.ok(holds(pad + before + digits), pad + before + digits);
      for (const harmless of ['1700000000000000', '0.12345678901234567', '"15000000000000000001"'])
        assert.ok(!holds(`    ${pad}${before}${harmless}\n`), pad + before + harmless);
    }
  }
});

test('zeros and byte order marks between records cost no good one', async (t) => {
  const bad = [];
  const content = `${'\0'.repeat(300_000)}{"a":1}\n{"a":\0\0{"a":2}\n\ufeff3\n{"a":4}\0\0\n"\0"\n`;
  const records = await read(t, JSON_LINES, content, { onBadRecord: outputTag('bad'), bad });
  assert.deepEqual(records, [{ a: 1 }, { a: 2 }, 3, { a: 4 }]);
  assert.deepEqual(
    bad.map(({ line, text }) => [line, text]),
    [
      [2, '{"a":'],
      [5, '"\0"'],
    ],
  );
});

test('values with nothing between them are named as such', async (t) => {
  await assert.rejects(read(t, JSON_LINES, '{"a":1}{"a":2}'), /nothing between them.*jq -c/);
  await assert.rejects(read(t, JSON_ARRAY, '[{"a":1} {"a":2}]'), /nothing between them/);
});

test('an array is found inside an object, whatever lies around it', async (t) => {
  const other = { items: [']', '"items":['], more: range(3000) };
  const values = range(5000).map((id) => ({ id }));
  const content = JSON.stringify(
    { other, 'dä.ta': { a: other, items: values, z: other }, end: other },
    null,
    1,
  );
  const settings = { at: ['dä.ta', 'items'], parallelism: 3, random: seeded(1) };
  assertSameRecords(await read(t, JSON_ARRAY, content, settings), values);
  assert.deepEqual(await read(t, JSON_ARRAY, content, { at: 'other.items' }), other.items);
  assert.deepEqual(await read(t, JSON_ARRAY, '{"a":[]}', { at: 'a' }), []);
});

for (const [content, message] of [
  ['{"b":[1],"c":2}', /no field 'a', but has \[ 'b', 'c' \]/],
  ['[1]', /not an object/],
  ['{"a":null}', /value at 'a' starts with 'null/],
  ['{"a":[1]}{"a":[2]}', /several JSON values/],
  ['{"a":[1],"b":', /object is not closed/],
  ['{"b":[1', /cut off/],
]) {
  test(`${content} is refused as an object with an array at a`, async (t) => {
    await assert.rejects(read(t, JSON_ARRAY, content, { at: 'a', onBadRecord: 'skip' }), message);
  });
}
