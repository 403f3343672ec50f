import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { subtaskForKey } from 'millrace';
import { benchStrategies, reportHtml, reportText, tallyOf, timeExchange } from 'millrace/bench';
import { shapes } from '#internal/bench/shapes.js';
import { shapeOf } from '#internal/bench/workload.js';
import { scratchFolder } from '../support/paths.js';

const timeout = 120_000;
const TINY = { runs: 2, runMs: 10, warmUpMs: 0, only: 'exchange' };

function recordsFile(t, text, name = 'records.jsonl') {
  const file = join(scratchFolder(t), name);
  writeFileSync(file, text);
  return file;
}

test(
  'each strategy is measured, with the balance that its routing gives',
  { timeout },
  async () => {
    const subtasks = [{ up: 1, down: 2 }];
    const { exchanges } = await benchStrategies({ ...TINY, shapes: ['event'], subtasks });
    const by = Object.fromEntries(exchanges.map((result) => [result.strategy, result]));
    assert.equal(Object.keys(by).join(), 'keyBy,shuffle,rebalance,rescale,broadcast,global,custom');
    for (const { recordsPerSecond, spread, bytesPerRecord } of exchanges) {
      assert.ok(recordsPerSecond > 0 && Number.isFinite(recordsPerSecond + spread));
      assert.ok(bytesPerRecord > 0, 'an event is an object');
    }
    assert.equal(by.global.imbalance, 2);
    assert.equal(by.broadcast.imbalance, 1);
    assert.ok(Math.abs(by.rebalance.received[0] - by.rebalance.received[1]) <= 1);
  },
);

test('full skew sends everything to the subtask of the first key', { timeout }, async () => {
  const { exchanges, partitioners } = await benchStrategies({
    ...TINY,
    only: undefined,
    strategies: ['keyBy'],
    shapes: ['string'],
    skew: 1,
  });
  assert.equal(exchanges[0].received[1 - subtaskForKey('word-0', 2)], 0);
  assert.equal(exchanges[0].imbalance, 2);
  assert.ok(partitioners[0].nsPerRecord > 0);
});

test("the skew is the hot share of each sender's records", () => {
  const { make } = shapeOf({ shape: 'number', skew: 0.3 });
  for (const first of [0, 1, 2, 3]) {
    const made = Array.from({ length: 10_000 }, (_, i) => make(first + 4 * i));
    assert.ok(Math.abs(made.filter((n) => n === 0).length - 3000) < 30);
  }
});

test(
  "the user's records are routed by their key, and their name stays text",
  { timeout },
  async (t) => {
    const text = ['a', 'a', 'a'].map((city, id) => JSON.stringify({ id, city })).join('\n');
    const records = { file: recordsFile(t, text, '<script>\x1b.jsonl'), key: 'city' };
    const report = await benchStrategies({ ...TINY, strategies: ['keyBy'], records });
    assert.equal(report.exchanges.length, 1);
    assert.equal(report.exchanges[0].received[1 - subtaskForKey('a', 2)], 0);
    assert.match(reportHtml(report), /&#60;script&#62;/);
    assert.doesNotMatch(reportHtml(report), /<script/);
    assert.match(reportText(report), /<script>/);
    assert.ok(!reportText(report).includes('\x1b'));
  },
);

test('bad options are refused with their cause', async (t) => {
  const records = (text) => ({ records: { file: recordsFile(t, text), key: 'k' } });
  for (const [options, message] of [
    [{ strategies: ['keyby'] }, /no strategy .keyby.*keyBy, shuffle/],
    [{ shapes: ['constructor'] }, /no shape/],
    [{ shapes: [] }, /not empty/],
    [{ skew: 2 }, /from 0 to 1/],
    [{ subtasks: [{ up: 0, down: 1 }] }, /senders/],
    [{ ...TINY, strategies: ['forward'], subtasks: [{ up: 1, down: 2 }] }, /as many receivers/],
    [{ run: 1 }, /no option/],
    [records(''), /no records/],
    [records('{"k":1}\nnull'), /Record 2 .* undefined in the field/],
    [records('{"k":1}\n{'), /records\.jsonl/],
  ]) {
    await assert.rejects(benchStrategies(options), { message });
  }
});

test('aborting ends a case that is under way', { timeout }, async () => {
  const options = { ...TINY, runMs: 3_000_000, signal: AbortSignal.timeout(500) };
  await assert.rejects(benchStrategies(options), { name: 'TimeoutError' });
});

test('an exchange fails unless the sinks got the expected records', { timeout }, async () => {
  const exchange = { strategy: 'forward', shape: 'number', up: 1, down: 1, records: 100 };
  assert.deepEqual(tallyOf(exchange), { received: 100, checksum: 4950 });
  assert.ok((await timeExchange(exchange)) > 0);
  await assert.rejects(timeExchange(exchange, { received: 100, checksum: 4951 }), /Wrong result/);
});

test('benchmark records are those that 64-bit arithmetic gives', () => {
  for (const i of [0n, 1n, 9_999n, 271_183n, 19_999_999n, 5_000_000_123n]) {
    const id = Number(i);
    const user = `word-${(i * 7919n) % 10_000n}`;
    const ts = Number(1_700_000_000_000n + i / 100n);
    assert.equal(shapes.number.make(id), id);
    assert.equal(shapes.string.make(id), user);
    assert.deepEqual(shapes.event.make(id), { id, user, amount: Number(i % 1000n) + 0.5, ts });
  }
});
