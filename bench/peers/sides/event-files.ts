// Events as JSON Lines or CSV, cached in the temp folder.
import { appendFileSync, existsSync, renameSync, writeFileSync } from 'node:fs';
import { shapes, type Event } from '#internal/bench/shapes.js';
import { cachePath } from './cache.js';

const formats = {
  jsonl: { header: '', line: (event: Event) => JSON.stringify(event) },
  csv: { header: 'id,user,amount,ts\n', line: (event: Event) => Object.values(event).join() },
};

export type Format = keyof typeof formats;

export function eventFile(format: Format, records: number): string {
  const { header, line } = formats[format];
  return linesFile(
    `events-${records}.${format}`,
    records,
    (n) => line(shapes.event.make(n)),
    header,
  );
}

export function linesFile(
  name: string,
  records: number,
  line: (n: number) => string,
  header = '',
): string {
  const file = cachePath(name);
  if (existsSync(file)) return file;
  const part = `${file}.part`;
  writeFileSync(part, header);
  for (let next = 0; next < records;) {
    const end = Math.min(records, next + 10_000);
    let text = '';
    while (next < end) text += `${line(next++)}\n`;
    appendFileSync(part, text);
  }
  renameSync(part, file);
  return file;
}
