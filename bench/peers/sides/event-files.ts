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
  const file = cachePath(`events-${records}.${format}`);
  if (existsSync(file)) return file;
  const { header, line } = formats[format];
  const part = `${file}.part`;
  writeFileSync(part, header);
  for (let next = 0; next < records;) {
    const end = Math.min(records, next + 10_000);
    let text = '';
    while (next < end) text += `${line(shapes.event.make(next++))}\n`;
    appendFileSync(part, text);
  }
  renameSync(part, file);
  return file;
}
