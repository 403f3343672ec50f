import assert from 'node:assert/strict';
import { test } from 'node:test';
import { outputTag } from 'millrace';
import { JSON_ARRAY } from '#internal/connectors/reading/json-array.js';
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
});

for (const [what, content, line, message] of [
  ['is empty', '', 1, /does not start with "\["/],
  ['is an object', `\n{"a":[${numbered(5000, ',')}0]}`, 2, /readJsonLines/],
  ['is cut off after a comma', `[${numbered(5000, ',\n')}`, 5001, /cut off/],
  ['is cut off in an element', `[${numbered(5000, ',\n')}[1]`, 5001, /cut off/],
  ['goes on after its end', `[1]\n${numbered(5000)}`, 2, /text follows/],
]) {
  test(`an array file that ${what} fails even when bad records are skipped`, async (t) => {
    await assert.rejects(read(t, JSON_ARRAY, content, { onBadRecord: 'skip' }), { line, message });
  });
}
