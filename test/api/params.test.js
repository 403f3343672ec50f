import assert from 'node:assert/strict';
import { createSecretKey } from 'node:crypto';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { digestParams } from '#internal/engine/checkpoints/identity.js';
import { sendParams } from '#internal/workers/params.js';
import { bufferSize, echo, usesNatives } from '../fixtures/params.js';
import { deadline } from '../support/jobs.js';

const awkward = () => ({
  salt: Buffer.from('ab'),
  nested: new Map([['salts', [Buffer.from('c'), new Float64Array([0.5])]]]),
  bare: Object.assign(Object.create(null), { a: 1 }),
  date: Object.assign(new Date(5), { zone: 'UTC' }),
  error: Object.assign(new RangeError('far'), { code: 'E_FAR' }),
  hidden: Object.defineProperty({}, 'id', { value: 7 }),
  sparse: Object.assign([], { 2: 'holes' }),
});

for (const singleThread of [false, true]) {
  const options = { parallelism: 1, singleThread };

  test(`params arrive equal (singleThread: ${singleThread})`, deadline, async () => {
    const [arrived] = await echo.collect(awkward(), options);
    assert.deepEqual(arrived, awkward());
    assert.equal(arrived.hidden.id, 7);
    assert.deepEqual(await bufferSize.collect(awkward(), options), [2]);
  });

  test(`params may be shared or native (singleThread: ${singleThread})`, deadline, async () => {
    const shared = new SharedArrayBuffer(4);
    const params = {
      shared,
      counts: Buffer.from(shared, 2),
      blob: new Blob(['abc']),
      key: createSecretKey(Buffer.from('key')),
      names: process.env,
    };
    assert.deepEqual(await usesNatives.collect(params, options), [[3, 'key', process.env.PATH]]);
    assert.deepEqual([...new Uint8Array(shared)], [1, 0, 2, 0]);
  });
}

test("params may come from a test runner's vm context", deadline, async () => {
  const params = runInNewContext('({ list: [new Date(5)], map: new Map([[1, /a/]]) })');
  const expected = { list: [new Date(5)], map: new Map([[1, /a/]]) };
  assert.deepEqual(await echo.collect(params, { singleThread: true }), [expected]);
});

test('a param that would not arrive equal is refused by its path', () => {
  class Money {}
  const cases = [
    [{ prices: [new Money()] }, /params\.prices\[0\] is an instance of Money.*build function/],
    [{ home: new URL('file:///a') }, /params\.home is an instance of URL/],
    [{ file: new (class Upload extends Blob {})([]) }, /params\.file is an instance of Upload/],
    [{ rules: { test() {} } }, /params\.rules\.test is a function.*import/],
    [{ [Symbol('tag')]: 1 }, /params\[Symbol\(tag\)\] is a field/],
  ];
  for (const [params, message] of cases) {
    assert.throws(() => echo.start(params), { name: 'PlanError', message });
  }
});

test('params have the digest of their structured clone, which checkpoints hold', () => {
  for (const params of [awkward(), awkward().bare]) {
    assert.deepEqual(
      digestParams(sendParams(params).params),
      digestParams(structuredClone(params)),
    );
  }
});
