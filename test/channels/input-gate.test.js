import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Spool } from '#internal/channels/spool.js';
import { ClassTable } from '#internal/records/classes.js';
import { range } from '../support/jobs.js';
import { wired } from './wired.js';

const sends = ({ senders }) => senders.map(({ send }) => send);

test('a busy channel does not keep another from being read', (t) => {
  const wires = wired(t, [{}, {}]);
  const [a, b] = sends(wires);
  a(1, 2, 3, 4);
  b(10, 20);
  for (let turn = 0; turn < 4; turn++) wires.gate.poll(1);
  assert.deepEqual(wires.read().slice(0, 4).toSorted(), [1, 10, 2, 20]);
});

test('a channel waits at a barrier until the others have reached it or ended', (t) => {
  const wires = wired(t, [{}, {}, {}]);
  const { gate, read } = wires;
  const [a, b, c] = sends(wires);
  a(1, ['Barrier', 1], 2);
  b(3);
  assert.deepEqual([read().toSorted(), gate.barrier], [[1, 3], undefined]);
  b(['Barrier', 1], 4);
  assert.deepEqual([read(), gate.barrier], [[], undefined]);
  c(5, 'end');
  assert.deepEqual([read(), gate.barrier], [[5], 1]);
  gate.passBarrier();
  assert.deepEqual([read().toSorted(), gate.barrier, gate.done], [[2, 4], undefined, false]);
  a('end');
  b('end');
  assert.deepEqual([read(), gate.done], [[], true]);
});

test('time follows the slowest channel that is active and has timestamps', (t) => {
  const wires = wired(t, [{ timed: true }, { timed: true }, {}]);
  const [a, b] = sends(wires);
  for (const [send, items, expected] of [
    [a, [['Watermark', 30]], []],
    [b, [['Watermark', 10]], [['Watermark', 10]]],
    [b, [['Idle', 1]], [['Watermark', 30]]],
    [a, [['Idle', 1]], [['Idle', 1]]],
    [b, [['Idle', 0]], [['Idle', 0]]],
    [b, [['Watermark', 20]], []],
    [b, [['Watermark', 50]], [['Watermark', 50]]],
  ]) {
    send(...items);
    assert.deepEqual(wires.read(), expected, JSON.stringify(items));
  }
});

test('chunks pass in their order, and what follows the last ones a channel at a time', (t) => {
  const wires = wired(t, [{ chunks: 'merges' }, { chunks: 'merges' }]);
  const [a, b] = sends(wires);
  const chunk = (number, ...records) => [['ChunkStart', number], ...records, ['ChunkEnd', number]];
  b(...chunk(1, 3, 4), ...chunk(2), ['ChunkStart', Infinity], 8);
  assert.deepEqual(wires.read(), []);
  a(...chunk(0, 1, 2), ...chunk(3, 5), ['ChunkStart', Infinity], 6);
  assert.deepEqual(wires.read(), [1, 2, 3, 4, 5, 6]);
  a(7, 'end');
  assert.deepEqual(wires.read(), [7, 8]);
});

test('the input that is read second is kept, in order, until the first has ended', (t) => {
  const onFirstEnded = t.mock.fn();
  const order = { first: 0, spool: new Spool(new ClassTable()), onFirstEnded };
  const wires = wired(t, [{ side: 0 }, { side: 1 }], order);
  const { read } = wires;
  const [first, second] = sends(wires);
  second(1, 2);
  first(3);
  assert.deepEqual([read(), onFirstEnded.mock.callCount() > 0], [[3], false]);
  first('end');
  assert.deepEqual([read(), onFirstEnded.mock.callCount() > 0], [['right 1', 'right 2'], true]);
  second(4);
  assert.deepEqual(read(), ['right 4']);
});

test('a gate that closes tells its senders', (t) => {
  const { gate, senders } = wired(t, [{}]);
  assert.equal(senders[0].writer.isClosed(), false);
  gate.close();
  assert.equal(senders[0].writer.isClosed(), true);
});

test('a full ring ends the turn of its sender, and loses nothing', (t) => {
  const { senders, read } = wired(t, [{}]);
  const [{ flow, send }] = senders;
  assert.deepEqual([send(...range(500)), flow.held], [false, true]);
  const records = [];
  while (!send()) records.push(...read());
  assert.deepEqual([...records, ...read()], range(500));
});

test('a flush is not complete while a watermark waits behind a full ring', (t) => {
  // One of these counts fills the ring exactly, so that only the watermark has to wait.
  for (const count of range(70)) {
    const { senders, read } = wired(t, [{ timed: true }]);
    const [{ send }] = senders;
    const seen = [];
    for (let isAll = send(...range(count), ['Watermark', 5]); !isAll; isAll = send()) {
      seen.push(...read());
    }
    assert.deepEqual([...seen, ...read()], [...range(count), ['Watermark', 5]]);
  }
});
