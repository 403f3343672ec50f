import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { DataStream } from 'millrace';
import type { Feature, Features } from '../feature.js';
import {
  CSV_HEADER,
  csvLine,
  digest,
  digestText,
  each,
  iterate,
  readings,
  type Reading,
} from '../readings.js';
import { digestAll, linesOf } from './sources.js';

/** The loop and the check of a feature that leaves a line for each record in a file. */
export const leavingLines = (toLine: (r: Reading) => string, file = 'out', head = '') =>
  ({
    usual: 50_000,
    loop(n, _, folder) {
      let text = head;
      const flush = () => {
        appendFileSync(join(folder, file), file.endsWith('.gz') ? gzipSync(text) : text);
        text = '';
      };
      each(n, (r) => (text += `${toLine(r)}\n`).length > 65_536 && flush());
      flush();
    },
    readBack(folder, emit) {
      const names = readdirSync(folder).filter((name) => /^(out|part)/.test(name));
      for (const name of names) {
        const bytes = readFileSync(join(folder, name));
        const lines = linesOf(name.endsWith('.gz') ? gunzipSync(bytes) : bytes);
        for (const line of lines) emit(digestText(line));
      }
    },
  }) satisfies Omit<Feature, 'build'>;

const writing = (
  write: (stream: DataStream<Reading>, path: string) => unknown,
  ...lines: Parameters<typeof leavingLines>
): Feature => ({
  ...leavingLines(...lines),
  build: (env, n, folder) => void write(readings(env, n), join(folder, lines[1] ?? 'out')),
});

const asJson = (stream: DataStream<Reading>, path: string) => stream.writeJsonLines(path);

export const sink: Features = {
  writeLines: writing((stream, path) => stream.map(csvLine).writeLines(path), csvLine),
  writeJsonLines: writing(asJson, JSON.stringify),
  'writeJsonLines/gz': { ...writing(asJson, JSON.stringify, 'out.gz'), usual: 20_000 },
  'writeJsonLines/parts': {
    ...leavingLines(JSON.stringify),
    build: (env, n, folder) => void asJson(readings(env, n), `${folder}/`),
  },
  writeCsv: writing((stream, path) => stream.writeCsv(path), csvLine, 'out', `${CSV_HEADER}\n`),
  'addSink/async': {
    build(env, n) {
      const all = readings(env, n);
      all.addSink(async () => {});
      return all.map(digest);
    },
    async loop(n, emit) {
      for (const r of iterate(n)) emit(await Promise.resolve(digest(r)));
    },
  },
  collect: {
    build: readings,
    async drive(job, params, emit) {
      for (const r of await job.collect(params)) emit(digest(r as Reading));
    },
    loop: (n, emit) => [...iterate(n)].forEach((r) => emit(digest(r))),
  },
  stream: {
    build: readings,
    async drive(job, params, emit) {
      for await (const r of job.stream(params)) emit(digest(r as Reading));
    },
    loop: digestAll,
  },
};
