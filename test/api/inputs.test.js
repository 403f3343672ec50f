import assert from 'node:assert/strict';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { PassThrough, Readable } from 'node:stream';
import { test } from 'node:test';
import { direct, echo, mirror, Point, readsTwice, tally } from '../fixtures/library.js';
import { assertSameRecords, deadline, failureOf, range, tinyRings } from '../support/jobs.js';
import { SharedCount } from '../support/latch.js';

const warm = { ...tinyRings, keepAliveMs: 5000 };

async function* asAsync(values) {
  yield* values;
}

test('every kind of input arrives whole and in order', deadline, async () => {
  const rows = range(3000).map((id) => ({ id, text: `row ${id}` }));
  const kinds = [
    rows,
    new Set(rows),
    rows.values(),
    asAsync(rows),
    Readable.from(rows),
    ReadableStream.from(rows),
  ];
  for (const input of kinds) {
    assert.deepEqual(await echo.collect({}, { ...warm, inputs: { rows: input } }), rows);
  }
  assert.deepEqual(await echo.collect({}, { ...warm, inputs: { rows: [] } }), []);
  assert.deepEqual(await direct.collect({}, { inputs: { rows } }), rows);
});

test('an input may reuse one object for every record', deadline, async () => {
  function* reusing() {
    for (const row = { id: 0 }; row.id < 500; row.id++) yield row;
  }
  const expected = range(500).map((id) => ({ id }));
  for (const rows of [reusing(), asAsync(reusing())]) {
    assert.deepEqual(await echo.collect({}, { ...warm, inputs: { rows } }), expected);
  }
});

test(
  'an async input is held back too, and stop loses nothing that was read',
  deadline,
  async () => {
    const pulled = new SharedCount();
    let released = false;
    async function* endless() {
      try {
        for (;;) yield pulled.add();
      } finally {
        released = true;
      }
    }
    const run = echo.stream({}, { ...tinyRings, inputs: { rows: endless() } });
    const ahead = await pulled.settled(400);
    await run.stop();
    const records = [];
    for await (const record of run) records.push(record);
    assert.ok(ahead < 3000, `${ahead} records were read`);
    assert.deepEqual(records, range(pulled.value, 1));
    assert.ok(released);
  },
);

test('lines that come while the threads start are not lost', deadline, async () => {
  const rows = createInterface({ input: Readable.from(['a\nb\n', 'c']) });
  assert.deepEqual(await echo.collect({}, { inputs: { rows } }), ['a', 'b', 'c']);
});

test('key functions after an input run in a worker', deadline, async () => {
  const inputs = { a: range(5), b: asAsync(range(4)) };
  assertSameRecords(await tally.collect({}, { inputs, parallelism: 1 }), [
    { key: 0, value: 5 },
    { key: 1, value: 4 },
  ]);
});

test('inputs that do not match the job are refused', async () => {
  for (const [job, inputs, message] of [
    [echo, undefined, /reads the input 'rows', but was given none/],
    [echo, { rows: [], extra: [] }, /'extra', but never reads it/],
    [echo, { rows: 'text' }, /must be an array, an iterable/],
    [echo, [1, 2], /must name each input/],
    [readsTwice, { rows: [] }, /called twice/],
  ]) {
    await assert.rejects(job.collect({}, { inputs }), { name: 'PlanError', message });
  }
});

test(
  'an input is read no faster than the job works, and released on cancel',
  deadline,
  async () => {
    const pulled = new SharedCount();
    let released = false;
    function* endless() {
      try {
        for (;;) yield pulled.add();
      } finally {
        released = true;
      }
    }
    const run = echo.stream({}, { ...tinyRings, inputs: { rows: endless() } });
    const ahead = await pulled.settled(400);
    run.cancel();
    await assert.rejects(run.result, { name: 'AbortError' });
    assert.ok(ahead < 3000, `${ahead} records were read`);
    assert.ok(released);
  },
);

for (const ending of ['cancel', 'stop']) {
  test(`${ending} lets go of streams that have gone quiet`, deadline, async () => {
    let cancelled = false;
    const node = new PassThrough({ objectMode: true });
    node.write(1);
    const web = new ReadableStream({
      start: (queue) => queue.enqueue(1),
      cancel: () => (cancelled = true),
    });
    for (const rows of [node, web]) {
      const run = echo.stream({}, { inputs: { rows } });
      assert.equal((await run[Symbol.asyncIterator]().next()).value, 1);
      if (ending === 'stop') assert.equal((await run.stop()).stopped, true);
      else {
        run.cancel();
        await assert.rejects(run.result, { name: 'AbortError' });
      }
    }
    assert.ok(node.destroyed && cancelled);
  });
}

test('a signal that is aborted already lets go of the input too', async () => {
  const rows = new PassThrough();
  const signal = AbortSignal.abort('gone');
  assert.equal(await failureOf(echo.collect({}, { inputs: { rows }, signal })), 'gone');
  assert.ok(rows.destroyed);
});

test("an input's error fails the job, even before it is read", deadline, async () => {
  const cause = new Error('broken');
  async function* broken() {
    yield 1;
    throw cause;
  }
  const error = await failureOf(echo.collect({}, { inputs: { rows: broken() } }));
  assert.deepEqual([error.name, error.operator], ['JobError', 'Source: Input rows']);
  assert.equal(error.cause, cause);

  const rows = createReadStream(new URL('no-such-file', import.meta.url));
  assert.equal((await failureOf(echo.collect({}, { inputs: { rows } }))).cause.code, 'ENOENT');
});

test('instances of a registered class go in and come back', deadline, async () => {
  const options = { parallelism: 1, inputs: { points: range(50).map((n) => new Point(n, -1)) } };
  assert.deepEqual(
    await mirror.collect({ register: true }, options),
    range(50).map((n) => new Point(-1, n)),
  );
  await assert.rejects(mirror.collect({}, options), { name: 'JobError', message: /registerClass/ });
});
