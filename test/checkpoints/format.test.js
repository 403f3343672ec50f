import assert from 'node:assert/strict';
import {
  appendFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { crc32 } from 'node:zlib';
import {
  DamagedError,
  decodeCheckpoint,
  encodeCheckpoint,
  VersionError,
} from '#internal/engine/checkpoints/format.js';
import { CheckpointStore } from '#internal/engine/checkpoints/store.js';
import { everyKindOfState } from '../fixtures/checkpoint-v1/job.js';
import { GIVEN_BEFORE, mergedTag, TAKEN } from '../fixtures/checkpoint-v1/merged-tag.js';
import { everyKindOfValue, keepsValues } from '../fixtures/checkpoint-v2/values.js';
import { assertSameRecords, deadline, range, tinyRings } from '../support/jobs.js';
import { scratchFolder } from '../support/paths.js';
import { seededRandom } from '../support/random.js';

const fixture = (path) => fileURLToPath(new URL(`../fixtures/${path}`, import.meta.url));
const newest = fixture('checkpoint-v2/saved');
const file = readFileSync(join(newest, readdirSync(newest)[0]));

function copyOf(t, saved) {
  const dir = scratchFolder(t);
  cpSync(fixture(saved), dir, { recursive: true });
  return { dir };
}

for (const version of [1, 2]) {
  for (const parallelism of [1, 3]) {
    const name = `a checkpoint of format ${version} opens whole at parallelism ${parallelism}`;
    test(name, deadline, async (t) => {
      const checkpoint = copyOf(t, `checkpoint-v${version}/saved`);
      const options = { parallelism, singleThread: true };
      const resumed = everyKindOfState.stream({}, { ...options, checkpoint });
      const records = JSON.parse(readFileSync(fixture(`checkpoint-v${version}/emitted.json`)));
      for await (const record of resumed) records.push(record);
      assert.equal((await resumed.result).checkpoints.resumedFrom, 1);
      assertSameRecords(records, await everyKindOfState.collect({}, options));
    });
  }
}

for (const [saved, parallelisms] of [
  ['merged-tag', [2, 1, 3]],
  [undefined, [1, 2, 1, 3]],
]) {
  const name = `a side output that needs a merge resumes at any parallelism${saved ? ', from format 1' : ''}`;
  test(name, deadline, async (t) => {
    const checkpoint = saved ? copyOf(t, `checkpoint-v1/${saved}`) : { dir: scratchFolder(t) };
    const records = saved ? range(GIVEN_BEFORE) : [];
    for (const [index, parallelism] of parallelisms.entries()) {
      const run = mergedTag.stream(
        {},
        { ...tinyRings, parallelism, singleThread: true, checkpoint },
      );
      const stopAt = index < parallelisms.length - 1 ? records.length + 1 : Infinity;
      for await (const record of run) if (records.push(record) === stopAt) void run.stop();
      assert.equal((await run.result).stopped, stopAt < Infinity);
    }
    assert.deepEqual(records, range(TAKEN));
  });
}

test('every kind of value that Node 20 saved opens on this Node', deadline, async (t) => {
  const checkpoint = copyOf(t, 'checkpoint-v2/saved-values');
  const records = [];
  const options = { parallelism: 1, singleThread: true, checkpoint };
  for await (const record of keepsValues.stream({}, options)) records.push(record);
  assertSameRecords(records, [everyKindOfValue(), everyKindOfValue()]);
});

test('any change to a checkpoint file is noticed', deadline, async () => {
  const { integer } = seededRandom(6);
  const below = (limit) => integer(0, limit - 1);
  await decodeCheckpoint(file);
  for (let round = 0; round < 600; round++) {
    let bytes = Buffer.from(file);
    const at = below(round % 2 === 0 ? 24 : bytes.length);
    if (round % 5 === 0) bytes = bytes.subarray(0, at);
    else if (round % 5 === 1)
      bytes = Buffer.concat([bytes.subarray(0, at), Buffer.of(below(256)), bytes.subarray(at)]);
    else bytes[at] ^= 1 + below(255);
    await assert.rejects(decodeCheckpoint(bytes), DamagedError, `round ${round}`);
  }
});

test('a checkpoint is written back with the same sections', async () => {
  const sectionsOf = (bytes) => bytes.subarray(20 + bytes.readUInt32LE(12));
  const written = Buffer.concat(encodeCheckpoint(await decodeCheckpoint(file)));
  assert.deepEqual(sectionsOf(written), sectionsOf(file));
});

/** Writes a checkpoint whose sections hold zeros, as a hole, and then `last`. Gives its store. */
async function sparseStore(t, lengths, last) {
  const zeros = lengths.map((length) => Buffer.alloc(length));
  const sections = [...zeros, last].map((bytes) => ({ bytes, checksum: crc32(bytes) }));
  const [header, index] = encodeCheckpoint({ id: 1, operators: [{ name: 'Big', sections }] });
  const dir = scratchFolder(t);
  const path = join(dir, 'checkpoint-00000001.millrace');
  writeFileSync(path, Buffer.concat([header, index]));
  truncateSync(
    path,
    lengths.reduce((sum, length) => sum + length, statSync(path).size),
  );
  appendFileSync(path, last);
  return { path, store: await CheckpointStore.open(dir) };
}

test('sections are read into small buffers, with no byte held twice', deadline, async (t) => {
  const lengths = range(5).map(() => 6 << 20);
  const { store } = await sparseStore(t, lengths, Buffer.from('last'));
  const { sections } = (await store.load().finally(() => store.close())).operators[0];
  assert.equal(String(sections.at(-1).bytes), 'last');
  assert.deepEqual(
    [...new Set(sections.map(({ bytes }) => bytes.buffer))].map(({ byteLength }) => byteLength),
    [12 << 20, 12 << 20, (6 << 20) + 4],
  );
});

test('a file over 4 GiB is read as far as its index says', deadline, async (t) => {
  const { path, store } = await sparseStore(t, [], Buffer.from('last'));
  truncateSync(path, 5 * 2 ** 30);
  await assert.rejects(
    store.load().finally(() => store.close()),
    /damaged: it has bytes after its end/,
  );
});

test('a later format is told apart from damage', async () => {
  const bytes = Buffer.from(file);
  bytes.writeUInt32LE(3, 8);
  const index = bytes.subarray(20, 20 + bytes.readUInt32LE(12));
  bytes.writeUInt32LE(crc32(index, crc32(bytes.subarray(8, 16))), 16);
  await assert.rejects(decodeCheckpoint(bytes), VersionError);
});
