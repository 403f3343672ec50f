import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crossAll, crossHuge, everyKind, hugeText } from '../fixtures/crossing.js';
import { deadline, tinyRings } from '../support/jobs.js';

test('records of every kind cross threads unchanged and in order', deadline, async () => {
  const sent = [...everyKind(), ...everyKind()];
  for (const rings of [tinyRings, {}]) {
    const arrived = await crossAll.collect({}, { parallelism: 1, ...rings });
    assert.equal(arrived.length, sent.length);
    sent.forEach((record, index) => {
      assert.deepEqual(arrived[index], record);
      assert.deepEqual(Object.keys(arrived[index] ?? {}), Object.keys(record ?? {}));
    });
  }
});

test('a 20 MB record crosses an edge between its neighbours', deadline, async () => {
  const bytes = 20_000_000;
  const [before, { text }, ...rest] = await crossHuge.collect({ bytes }, { parallelism: 1 });
  assert.deepEqual([before, text.length, rest], ['before', bytes, ['after']]);
  assert.ok(text === hugeText(bytes), 'the text changed on the way');
});
