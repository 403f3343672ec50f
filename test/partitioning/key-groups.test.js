import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { subtaskForKey } from 'millrace';
import { countKeys, placeKeys } from '../fixtures/routing.js';
import { assertSameRecords, deadline, tinyRings } from '../support/jobs.js';
import { recording } from '../support/paths.js';

const flink = recording('key-groups');

/** The JavaScript keys that stand for a Java key: none, one or two. */
function twinsOf({ type, value }) {
  const number = Number(value);
  if (type === 'Long') {
    const isLong = Number.isSafeInteger(number) && number !== (number | 0);
    return isLong ? [BigInt(value), number] : [BigInt(value)];
  }
  if (type === 'Double') return Number.isSafeInteger(number) ? [] : [number];
  if (!type.startsWith('Tuple')) return [value];
  const fields = value.map(twinsOf);
  return fields.some((twins) => twins.length === 0) ? [] : [fields.map((twins) => twins.at(-1))];
}

const cases = flink.keys.flatMap((entry) => twinsOf(entry).map((key) => ({ ...entry, key })));

test('subtaskForKey places every key where Flink does', () => {
  assert.ok(cases.length > 130);
  for (const { key, subtask } of cases) {
    const ours = flink.configs.map((c) => subtaskForKey(key, c.parallelism, c.maxParallelism));
    assert.deepEqual(ours, subtask, inspect(key));
  }
});

test("the default maxParallelism is Flink's", () => {
  for (const { parallelism, maxParallelism } of flink.defaultMaxParallelism) {
    assert.deepEqual(
      cases.map(({ key }) => subtaskForKey(key, parallelism)),
      cases.map(({ murmur }) =>
        Math.floor(((murmur % maxParallelism) * parallelism) / maxParallelism),
      ),
    );
  }
});

test('subtaskForKey refuses what is not a key, and a parallelism that cannot work', () => {
  for (const key of [null, undefined, {}, new Date(0), Symbol('key'), ['a', {}]]) {
    assert.throws(() => subtaskForKey(key, 2), /key must be/);
  }
  assert.throws(() => subtaskForKey('a', 0), /parallelism/i);
  assert.throws(() => subtaskForKey('a', 8, 4), /parallelism/i);
});

for (const column of [2, 4, 7, 8]) {
  const { parallelism, maxParallelism } = flink.configs[column];
  const name = `keyBy follows Flink at parallelism ${parallelism} of ${maxParallelism}`;
  test(name, deadline, async () => {
    // Each key comes twice, as a key seen before may take a shorter path.
    const twice = [...cases, ...cases];
    const params = { keys: twice.map(({ key }) => key), maxParallelism };
    assertSameRecords(
      await placeKeys.collect(params, { parallelism, ...tinyRings }),
      twice.map(({ subtask }, index) => [index, subtask[column]]),
    );
  });
}

test('keys are compared by value, and keys that only look alike stay apart', deadline, async () => {
  const distinct = [1, '1', true, 'true', [1], ['1'], [1, 2], '1,2', [[1], 2], ['1,2'], '[1,2]'];
  distinct.push('Aa', 'BB', '', [], NaN, [NaN], [Infinity], 5n, [5n], '__proto__', 'constructor');
  const keys = [...distinct, ...structuredClone(distinct), 0, -0, [0], [-0]];
  const counts = await countKeys.collect({ keys }, { parallelism: 2 });
  assertSameRecords(
    counts,
    [...distinct, 0, [0]].flatMap((key) => [1, 2].map((count) => [key, count])),
  );
});
