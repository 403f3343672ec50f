import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { test } from 'node:test';
import { ClassTable } from '#internal/records/classes.js';
import { cross } from '../channels/loopback.js';
import { range } from '../support/jobs.js';

function tableOf(...types) {
  const classes = new ClassTable();
  for (const type of types) classes.register(type);
  return classes;
}

test('a built-in that would arrive empty cannot be registered, nor can its subclass', () => {
  const web = [
    Blob,
    File,
    URL,
    URLSearchParams,
    DOMException,
    Headers,
    Request,
    Response,
    FormData,
  ];
  const others = [AbortController, Event, EventTarget, TextDecoder, ReadableStream, EventEmitter];
  for (const type of [...web, ...others, WeakRef, Intl.Collator, SharedArrayBuffer]) {
    assert.throws(() => tableOf(type), /private \(#\) or native state/, type.name);
    assert.throws(() => tableOf(class extends type {}), /private \(#\) or native state/, type.name);
  }
});

test('private state is noticed however a class reaches it', () => {
  const secrets = new WeakMap();
  class ThroughMap {
    constructor() {
      secrets.set(this, 1);
    }
  }
  class ThroughArgument {
    #secret = 1;
    static read(instance) {
      return instance.#secret;
    }
  }
  class OnlyStatic {
    static #made = 0;
    id = OnlyStatic.#made++;
    selector = 'a.#b';
  }
  for (const type of [ThroughMap, ThroughArgument]) assert.throws(() => tableOf(type), /private/);
  assert.deepEqual(tableOf(OnlyStatic).names, ['Object', '', 'OnlyStatic']);
});

test('a registered built-in, or a subclass of one, arrives whole', () => {
  class Several extends AggregateError {}
  class Vector extends Float32Array {}
  class Row extends Array {}
  const values = [
    ...[new Map([[1, 2]]), new Set([1]), new Date(5), /a/g, new RangeError('far')],
    ...[new Several([new Error('one')], 'all'), Vector.of(1, 2), Row.of(1, 2)],
  ];
  const classes = tableOf(AggregateError, ...values.map((value) => value.constructor));
  const sent = range(20).flatMap(() => values);
  const arrived = cross(sent, { classes });
  assert.deepEqual(arrived, sent);
  assert.equal(arrived[5].errors[0].message, 'one');
});
