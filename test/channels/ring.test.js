import assert from 'node:assert/strict';
import { test } from 'node:test';
import { recordsSent } from '#internal/channels/ring-layout.js';
import { range } from '../support/jobs.js';
import { seededRandom } from '../support/random.js';
import { cross, loopback } from './loopback.js';

test('positions survive passing 2^31 and 2^32', () => {
  for (const firstPosition of [2 ** 31 - 1000, -1000]) {
    const random = seededRandom(firstPosition);
    const sent = range(3000).map((i) => [i, 'x'.repeat(random.integer(0, 400))]);
    const { writer, drain, memory, rings } = loopback({ firstPosition });
    sent.forEach((record) => writer.push(record));
    assert.deepEqual(drain()[0], sent);
    assert.equal(Math.sign(memory.words[rings[0].header]), -Math.sign(firstPosition));
  }
});

test('records of every size around the ring and its parts arrive whole', () => {
  const sent = range(1100).flatMap((size) => ['é'.repeat(size), Buffer.alloc(size, size)]);
  assert.deepEqual(cross(sent), sent);
});

test('a reader sees nothing before it is published, and the count matches', () => {
  const { writer, readers, memory, rings } = loopback();
  writer.push(1);
  writer.push(2);
  assert.equal(readers[0].unread, 0);
  writer.flush();
  assert.equal(readers[0].unread, 2);
  assert.equal(recordsSent(memory.words.buffer, rings[0]), 2);
});

test('a record emitted after the end is an error, not lost', () => {
  const { writer } = loopback();
  writer.end();
  assert.throws(() => writer.push(1), /after its operator had ended/);
});
