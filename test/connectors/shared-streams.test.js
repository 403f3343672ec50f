import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import zlib, { gzipSync } from 'node:zlib';
import { CSV } from '#internal/connectors/reading/csv-format.js';
import { LINES } from '#internal/connectors/reading/line-formats.js';
import { deadline, range } from '../support/jobs.js';
import { drain, makeSubtasks, readAll, seeded } from './readers.js';
import { scratch } from './scratch.js';

/** 6 MB, which is three times what the subtasks' window holds. */
const lines = range(60_000).map((n) => `${n}`.padStart(99, '0'));
const packed = (all) => gzipSync(`${all.join('\n')}\n`, { level: 0 });
const assertSame = (actual, expected) =>
  assert.ok(actual.sort().join() === expected.toSorted().join());

async function takeOne(source) {
  while (source.poll(1) === 0) await setImmediate();
}

test('big gzip files are each unpacked once, however many subtasks read', deadline, async (t) => {
  const folder = scratch(t, {
    'a.gz': packed(lines),
    'b.gz': packed(lines),
    'c.gz': packed(lines),
  });
  const { mock } = t.mock.method(zlib, 'createGunzip');
  for (const ordered of [false, true]) {
    const settings = { parallelism: 2 + 3 * ordered, ordered, signal() {}, random: seeded(1) };
    mock.resetCalls();
    assertSame(await readAll(LINES, folder, settings), [...lines, ...lines, ...lines]);
    assert.equal(mock.callCount(), 3);
  }
});

test('subtasks that each go through the whole input unpack it once too', deadline, async (t) => {
  const folder = scratch(t, { 'a.gz': packed(lines), b: 'x\n', 'c.gz': packed(lines) });
  // No subtask is left behind for being slow.
  t.mock.method(performance, 'now', () => 0);
  const { mock } = t.mock.method(zlib, 'createGunzip');
  const eager = seeded(1);
  const random = (bound) => (eager(4) > 0 ? 0 : eager(bound));
  const read = await readAll(LINES, folder, { parallelism: 3, repeatable: true, random });
  assertSame(read, [...lines, 'x', ...lines]);
  assert.equal(mock.callCount(), 2);
});

test('a subtask that stands still holds none of the others up for good', deadline, async (t) => {
  const read = [];
  const settings = { parallelism: 2, repeatable: true, push: (line) => read.push(line) };
  const { sources } = await makeSubtasks(LINES, scratch(t, { 'a.gz': packed(lines) }), settings);
  await takeOne(sources[1]);
  for (const source of sources) await drain([source]);
  assertSame(read, lines);
});

test('records that are longer than the window arrive whole', deadline, async (t) => {
  const long = ['a', 'b', 'c'].map((letter) => letter.repeat(3_000_000));
  const all = [...lines.slice(0, 9000), ...long, ...lines.slice(9000, 20_000)];
  const folder = scratch(t, { 'a.gz': packed(all) });
  for (const seed of range(3)) {
    assertSame(await readAll(LINES, folder, { parallelism: 3, random: seeded(seed) }), all);
  }
});

test('a subtask that joins late still gets the header', deadline, async (t) => {
  const folder = scratch(t, { 'a.csv.gz': packed(['id', ...lines]) });
  const ids = [[], []];
  const push = ({ id }, subtask) => ids[subtask].push(id);
  const { sources } = await makeSubtasks(CSV, folder, { parallelism: 2, push });
  while (ids[0].length < 40_000) await takeOne(sources[0]);
  await takeOne(sources[1]);
  await drain(sources, seeded(1));
  assertSame(ids.flat(), lines);
});

test('the others read on if the subtask that unpacks is closed', deadline, async (t) => {
  const folder = scratch(t, { 'a.gz': packed(lines) });
  const read = [[], []];
  const push = (line, subtask) => read[subtask].push(line);
  const { sources } = await makeSubtasks(LINES, folder, { parallelism: 2, push });
  await takeOne(sources[0]);
  sources[0].close();
  await drain([sources[1]]);
  assert.ok(read[1].length > 59_000);
  assertSame(read[1], lines.slice(-read[1].length));
});

test('a shared gzip that is cut off fails by name', deadline, async (t) => {
  const folder = scratch(t, { 'a.gz': packed(lines).subarray(0, 5_000_000) });
  await assert.rejects(readAll(LINES, folder, { parallelism: 3, random: seeded(1) }), {
    message: /a\.gz.*gzip data is cut off/,
  });
});
