import assert from 'node:assert/strict';
import { test } from 'node:test';
import { subtaskForKey } from 'millrace';
import { linesOf, textFile } from './run.js';

const example = (name, ...args) => linesOf(['dist/cli.js', 'run', `examples/${name}.ts`, ...args]);

/** The values that each subtask printed in lines like `PREFIX2> (1,value)`. */
function valuesBySubtask(lines, parallelism, prefix = '') {
  const values = Array.from({ length: parallelism }, () => []);
  for (const line of lines) {
    const [, index, value] = /\((\d+),(\w+)\)$/.exec(line) ?? assert.fail(line);
    assert.equal(line, `${prefix}${Number(index) + 1}> (${index},${value})`);
    values[index].push(value);
  }
  return values;
}

const ascending = (values) => values.map(Number).sort((a, b) => a - b);
const NAMES = ['flink', 'hanmeimei', 'java', 'lilei', 'lili', 'lucy'];

test('word-count counts runs of Unicode letters, lower-cased', async (t) => {
  const file = textFile(t, '\ufeffÉté, été! The 2 cats\r\n\r\nthe 北京 cats_the');
  const lines = await example('word-count', `input=${file}`);
  const counts = lines.map((line) => JSON.parse(line)).map(({ key, value }) => `${key} ${value}`);
  assert.deepEqual(counts.sort(), ['cats 2', 'the 3', 'été 2', '北京 1']);
});

test('key-by keeps each running total in the subtask that owns the key', async () => {
  const lines = await example('key-by');
  assert.equal(lines.length, 6);
  for (const [key, totals] of Object.entries({
    lilei: [10, 30, 60],
    lucy: [5, 6],
    hanmeimei: [8],
  })) {
    assert.deepEqual(
      lines.filter((line) => line.includes(key)),
      totals.map((total) => `${subtaskForKey(key, 3) + 1}> (${key},${total})`),
    );
  }
});

test('shuffle prints every name once, with the subtask that mapped it', async () => {
  const names = valuesBySubtask(await example('shuffle'), 3, 'mapDS:::');
  assert.deepEqual(names.flat().sort(), NAMES);
});

test('without shuffle, the names are dealt in turn', async () => {
  const names = valuesBySubtask(await example('shuffle', 'shuffle:=false'), 3, 'mapDS:::');
  assert.deepEqual(names.map(String).sort(), ['lilei,hanmeimei', 'lili,java', 'lucy,flink']);
});

test('rebalance evens out a skewed input', async () => {
  assert.deepEqual((await example('rebalance')).sort(), [
    'after:1> 12 records',
    'after:2> 12 records',
    'after:3> 12 records',
    'before:1> 30 records',
    'before:2> 6 records',
    'before:3> 0 records',
  ]);
});

for (const [name, args, expected] of [
  ['2 to 4', [], ['1,3,5', '2,4', '6,8,10', '7,9']],
  ['4 to 2', ['from:=4', 'to:=2'], ['1,2,3,4,5,6', '7,8,9,10']],
  ['2 to 3', ['from:=2', 'to:=3'], ['1,3,5', '2,4', '6,7,8,9,10']],
]) {
  test(`rescale from ${name} keeps each source's records in its own group`, async () => {
    const values = valuesBySubtask(await example('rescale', ...args), expected.length);
    assert.deepEqual(values.map(ascending).map(String), expected);
  });
}

test('broadcast gives every subtask every record', async () => {
  const expected = [1, 2, 3].flatMap((n) => [`${n}> flush`, `${n}> reload`]);
  assert.deepEqual((await example('broadcast')).sort(), expected);
});

test('global sorts everything in one subtask', async () => {
  assert.equal(String(await example('global')), '1,2,3,4,5,6,7,8,9,10');
});

test('forward keeps each record in its subtask', async () => {
  const expected = [0, 0, 0, 1, 1, 1].map(
    (subtask, i) =>
      `${subtask + 1}> ${i + 1} left subtask ${subtask} and reached subtask ${subtask}`,
  );
  assert.deepEqual((await example('forward')).sort(), expected);
});

test('custom-odd-even uses two of eight partitions, and logs once per record', async () => {
  const lines = await example('custom-odd-even');
  const printed = lines.filter((line) => line !== '8 partitions');
  assert.equal(lines.length - printed.length, 10);
  const expected = [[1, 3, 5, 7, 9], [2, 4, 6, 8, 10], [], [], [], [], [], []];
  assert.deepEqual(valuesBySubtask(printed, 8).map(ascending), expected);
});

test('custom-city gives beijing and shanghai a subtask each', async () => {
  assert.deepEqual((await example('custom-city')).sort(), [
    '1> order 1 from beijing',
    '1> order 4 from beijing',
    '2> order 2 from shanghai',
    '3> order 3 from shenzhen',
    '3> order 5 from chengdu',
  ]);
});
