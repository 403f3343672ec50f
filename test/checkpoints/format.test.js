import assert from 'node:assert/strict';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { crc32 } from 'node:zlib';
import {
  DamagedError,
  decodeCheckpoint,
  VersionError,
} from '#internal/engine/checkpoints/format.js';
import { everyKindOfState } from '../fixtures/checkpoint-v1/job.js';
import { assertSameRecords, deadline } from '../support/jobs.js';
import { seededRandom } from '../support/random.js';

const saved = fileURLToPath(new URL('../fixtures/checkpoint-v1/saved', import.meta.url));
const file = readFileSync(join(saved, readdirSync(saved)[0]));

for (const parallelism of [1, 3]) {
  test(
    `a checkpoint of format 1 opens whole at parallelism ${parallelism}`,
    deadline,
    async (t) => {
      const dir = mkdtempSync(join(tmpdir(), 'millrace-v1-'));
      t.after(() => rmSync(dir, { recursive: true }));
      cpSync(saved, dir, { recursive: true });
      const options = { parallelism, singleThread: true };
      const resumed = everyKindOfState.stream({}, { ...options, checkpoint: { dir } });
      const records = JSON.parse(readFileSync(join(saved, '../emitted.json'), 'utf8'));
      for await (const record of resumed) records.push(record);
      assert.equal((await resumed.result).checkpoints.resumedFrom, 1);
      assertSameRecords(records, await everyKindOfState.collect({}, options));
    },
  );
}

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

test('a later format is told apart from damage', async () => {
  const bytes = Buffer.from(file);
  bytes.writeUInt32LE(2, 8);
  const index = bytes.subarray(20, 20 + bytes.readUInt32LE(12));
  bytes.writeUInt32LE(crc32(index, crc32(bytes.subarray(8, 16))), 16);
  await assert.rejects(decodeCheckpoint(bytes), VersionError);
});
