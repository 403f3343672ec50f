// Writes sample logs in which one URL has 40% of the traffic.
//   npx jiti examples/log-analytics/make-logs.ts FOLDER [FILES] [LINES_PER_FILE]
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { LogEntry } from './job.js';

const [folder = 'logs', files = '300', lines = '2000'] = process.argv.slice(2);

let seed = 1;
const random = () => (seed = (seed * 48_271) % 0x7fffffff) / 0x7fffffff;

function entry(): LogEntry {
  const path = random() < 0.4 ? '/home' : `/shop/../products/${Math.floor(2000 ** random())}`;
  return {
    request: `GET ${path}?session=${seed.toString(36)} HTTP/1.1`,
    status: random() < 0.02 ? 503 : 200,
    bytes: Math.floor(random() * 50_000),
  };
}

mkdirSync(folder, { recursive: true });
for (let file = 0; file < Number(files); file++) {
  const text = Array.from({ length: Number(lines) }, () => `${JSON.stringify(entry())}\n`).join('');
  writeFileSync(join(folder, `access-${file}.jsonl.gz`), gzipSync(text));
}
