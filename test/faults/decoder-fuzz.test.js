import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Decoder } from '#internal/records/decoder.js';
import { pack, unpack } from '#internal/records/packing.js';
import { WireMemory } from '#internal/records/wire.js';
import { loopback } from '../channels/loopback.js';
import { awkwardValues, classes, randomValue } from '../records/values.js';
import { range } from '../support/jobs.js';
import { seededRandom } from '../support/random.js';

const ROUNDS = process.env.SOAK ? 20_000 : 200;
const ARRAY_TAG = 0x1f;
const EXTREMES = [0, 1, 0x7f, 0x80, 0xfe, 0xff];

/** Each seed's attempt must give a value or say that the data is corrupt, and stay small. */
function fuzz(attempt) {
  const peakKb = process.resourceUsage().maxRSS;
  let refused = 0;
  for (let seed = 0; seed < ROUNDS; seed++) {
    try {
      attempt(seededRandom(seed));
    } catch (error) {
      assert.match(error.message, /corrupt/, `seed ${seed}: ${error.stack}`);
      refused++;
    }
  }
  assert.ok(refused > ROUNDS / 10 && refused < ROUNDS, `${refused} were refused.`);
  assert.ok(process.resourceUsage().maxRSS - peakKb < 300 * 1024);
}

function damage(bytes, { integer, pick }) {
  for (let hits = integer(1, 4); hits > 0; hits--) {
    const at = integer(0, bytes.length - 1);
    bytes[at] = pick([pick(EXTREMES), integer(0, 255), bytes[at] ^ (1 << integer(0, 7))]);
  }
  return bytes;
}

function decoderOf(words) {
  const decoder = new Decoder(new WireMemory(Int32Array.from(words).buffer), classes);
  return { decoder, cursor: { position: 0, end: words.length, texts: [], shapes: [] } };
}

test('damaged batches give records or a clear error', () => {
  fuzz((random) => {
    const { writer, drain, memory, readers } = loopback({ classes, bytes: 1 << 16 });
    const value = randomValue(random, 2);
    for (const n of range(12)) writer.push({ n, text: `t${n % 3}`, value });
    writer.push(randomValue(random));
    writer.flush();
    const [ring] = readers;
    ring.acquire();
    damage(memory.bytes.subarray(ring.position * 4, ring.end * 4), random);
    drain();
  });
});

test('random words give values or a clear error', () => {
  fuzz(({ integer, pick }) => {
    const count = () => pick([0, 1, 2, 3, integer(0, 40), 0xffffff]);
    const word = () => pick([integer(0, 8), (count() << 8) | (integer(0, 13) * 4 + 3)]);
    const { decoder, cursor } = decoderOf(range(integer(1, 12)).map(word));
    while (cursor.position < cursor.end) decoder.readValue(cursor.position, cursor);
  });
});

test('nested arrays cannot each claim the whole batch', () => {
  const { decoder, cursor } = decoderOf(range(20_000).map(() => (5000 << 8) | ARRAY_TAG));
  assert.throws(() => decoder.readValue(0, cursor), /corrupt.*nested/);
});

test('damaged shape definitions are used or refused', () => {
  fuzz((random) => {
    const definition = { classId: 0, names: ['a', '__proto__'], hints: ['number', 'object'] };
    const odd = [null, -1, 99, 'length', [], [1, 2], ['a', 'constructor'], { length: 1e9 }];
    definition[random.pick(['classId', 'names', 'hints', 'spare'])] = random.pick(odd);
    const json = Buffer.from(JSON.stringify(definition));
    const { decoder, cursor } = decoderOf([2, 4]);
    decoder.define(String(random.next() < 0.5 ? damage(json, random) : json), cursor);
    assert.deepEqual(Object.values(cursor.shapes[0].read(0, cursor)), [1, 2]);
  });
});

test('damaged packed records are unpacked or refused', () => {
  const awkward = awkwardValues();
  fuzz((random) => {
    const bytes = damage(pack([randomValue(random), random.pick(awkward)], classes), random);
    unpack(
      random.next() < 0.2 ? bytes.subarray(0, random.integer(0, bytes.length)) : bytes,
      classes,
    );
  });
});
