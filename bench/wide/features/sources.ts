import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import type { Emit, Feature, Features } from '../feature.js';
import { digest, digestText, each, fileOf, iterate, mix, readings } from '../readings.js';
import type { Reading } from '../readings.js';

export const digestAll = (records: number, emit: Emit) => each(records, (r) => emit(digest(r)));
export const linesOf = (bytes: Buffer): string[] => bytes.toString().split('\n').slice(0, -1);

async function* slowly(records: number): AsyncGenerator<Reading> {
  for (const record of iterate(records)) yield record;
}

async function awaitAll(records: number, emit: Emit): Promise<void> {
  for await (const record of slowly(records)) emit(digest(record));
}

const jsonLines = (format: 'jsonl' | 'jsonl.gz', unpack: (bytes: Buffer) => Buffer): Feature => ({
  usual: 50_000,
  reads: format,
  build: (env, n) => env.readJsonLines<Reading>(fileOf(format, n)).map(digest),
  loop(n, emit) {
    const lines = linesOf(unpack(readFileSync(fileOf(format, n))));
    for (const line of lines) emit(digest(JSON.parse(line)));
  },
});

const fromInput: Feature = {
  options: (n) => ({ inputs: { readings: iterate(n) } }),
  build: (env) => env.fromInput<Reading>('readings').map(digest),
  loop: digestAll,
};

export const source: Features = {
  generate: { build: (env, n) => readings(env, n).map(digest), loop: digestAll },
  fromSequence: {
    build: (env, n) => env.fromSequence(1, n).map((i) => mix(i, 2)),
    loop(n, emit) {
      for (let i = 1; i <= n; i++) emit(mix(i, 2));
    },
  },
  fromElements: {
    usual: 1000,
    build: (env, n) => env.fromElements(...iterate(n)).map(digest),
    loop: digestAll,
  },
  fromCollection: {
    build: (env, n) => env.fromCollection(iterate(n)).map(digest),
    loop: digestAll,
  },
  fromSource: { build: (env, n) => env.fromSource(() => iterate(n)).map(digest), loop: digestAll },
  'fromSource/async': {
    build: (env, n) => env.fromSource(() => slowly(n)).map(digest),
    loop: awaitAll,
  },
  fromInput,
  'fromInput/async': {
    ...fromInput,
    options: (n) => ({ inputs: { readings: slowly(n) } }),
    loop: awaitAll,
  },
  'fromInput/inOrder': {
    ...fromInput,
    build: (env) => env.fromInput<Reading>('readings').map(digest).inOrder(),
  },
  readLines: {
    usual: 50_000,
    reads: 'jsonl',
    build: (env, n) => env.readLines(fileOf('jsonl', n)).map(digestText),
    loop(n, emit) {
      for (const line of linesOf(readFileSync(fileOf('jsonl', n)))) emit(digestText(line));
    },
  },
  readJsonLines: jsonLines('jsonl', (bytes) => bytes),
  'readJsonLines/gz': jsonLines('jsonl.gz', gunzipSync),
  readJsonArray: {
    usual: 50_000,
    reads: 'json',
    build: (env, n) => env.readJsonArray<Reading>(fileOf('json', n)).map(digest),
    loop(n, emit) {
      for (const r of JSON.parse(readFileSync(fileOf('json', n), 'utf8'))) emit(digest(r));
    },
  },
  readCsv: {
    usual: 50_000,
    reads: 'csv',
    build: (env, n) =>
      env.readCsv(fileOf('csv', n)).map((row) => mix(Number(row.seq), row.site.length)),
    loop(n, emit) {
      for (const line of linesOf(readFileSync(fileOf('csv', n))).slice(1)) {
        const cells = line.split(',');
        emit(mix(Number(cells[0]), cells[6].length));
      }
    },
  },
  listFiles: {
    usual: 1000,
    reads: 'folder',
    build: (env, n) =>
      env.listFiles(`${fileOf('folder', n)}/*`).map((p) => digestText(p.slice(-6))),
    loop(n, emit) {
      for (const name of readdirSync(fileOf('folder', n)).sort()) emit(digestText(name.slice(-6)));
    },
  },
};
