// The data: sensor readings with skewed keys, fractions, non-ASCII text and a little disorder.
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { Environment } from 'millrace';
import { cachePath } from '../peers/sides/cache.js';

export interface Reading {
  seq: number;
  device: string;
  at: number;
  level: number;
  celsius: number;
  ok: boolean;
  site: string;
}

const DEVICES = Array.from({ length: 5000 }, (_, index) => `probe-${index.toString(36)}`);
const SITES = ['Zürich', 'São Paulo', 'Oslo', 'Kraków', 'Perth', '京都', 'Quito'];
const FIRST_AT = 1_700_000_000_000;
const DISORDER_MS = 64;

export function mix(a: number, b: number): number {
  const mixed = Math.imul(a ^ Math.imul(b, 0x9e3779b1), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 2;
}

export function reading(seq: number): Reading {
  const random = mix(seq, 1);
  return {
    seq,
    device: DEVICES[Math.floor((random / 2 ** 30) ** 3 * DEVICES.length)],
    at: FIRST_AT + seq * 10 - (random % DISORDER_MS),
    level: random % 1009,
    celsius: ((random % 401) - 100) / 8,
    ok: random % 11 > 0,
    site: SITES[random % SITES.length],
  };
}

export const digest = ({ seq, level, device }: Reading): number => mix(seq, level + device.length);

export function digestText(text: string): number {
  return mix(text.length, text.charCodeAt(text.length >> 1) + text.charCodeAt(text.length >> 3));
}

export function each(records: number, visit: (record: Reading) => void): void {
  for (let seq = 0; seq < records; seq++) visit(reading(seq));
}

export function* iterate(records: number): Generator<Reading> {
  for (let seq = 0; seq < records; seq++) yield reading(seq);
}

export const readings = (env: Environment, records: number) => env.generate(records, reading);

/** From one subtask, for features whose results depend on the order of arrival. */
export const serial = (env: Environment, records: number) =>
  readings(env, records).setParallelism(1);

export const stamped = (env: Environment, records: number) =>
  readings(env, records).assignTimestamps((r) => r.at, { outOfOrdernessMs: DISORDER_MS });

export const CSV_HEADER = Object.keys(reading(0)).join(',');
export const csvLine = (r: Reading): string =>
  `${r.seq},${r.device},${r.at},${r.level},${r.celsius},${r.ok},${r.site}`;

const lines = (records: number, toLine: (record: Reading) => string) =>
  `${Array.from(iterate(records), (record) => toLine(record)).join('\n')}\n`;

const contents = {
  jsonl: (records: number) => lines(records, JSON.stringify),
  'jsonl.gz': (records: number) => gzipSync(lines(records, JSON.stringify), { level: 1 }),
  json: (records: number) => JSON.stringify([...iterate(records)]),
  csv: (records: number) => `${CSV_HEADER}\n${lines(records, csvLine)}`,
};

/** A `folder` has an empty file for each record. */
export type Format = keyof typeof contents | 'folder';

export const fileOf = (format: Format, records: number): string =>
  cachePath(`readings-${records}.${format}`);

export function prepareFile(format: Format, records: number): void {
  const file = fileOf(format, records);
  if (existsSync(file)) return;
  const partial = `${file}.partial`;
  if (format === 'folder') {
    mkdirSync(partial, { recursive: true });
    each(records, ({ seq }) => writeFileSync(`${partial}/reading-${seq}`, ''));
  } else writeFileSync(partial, contents[format](records));
  renameSync(partial, file);
}
