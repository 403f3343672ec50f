import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { linesOf } from '../support/child.js';

const partsIn = (folder) =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .sort()
    .map((name) => readFileSync(join(folder, name), 'utf8'));

/** Publishes what it has noted for each checkpoint as a file, once that checkpoint is safe. */
function committingSink(folder) {
  let lines = '';
  return {
    write: (line) => void (lines += `${line}\n`),
    async onCheckpoint(id, ctx) {
      await setImmediate();
      const noted = ctx.subtaskState('noted');
      if (lines) noted.set([...(noted.get() ?? []), { id, lines }]);
      lines = '';
    },
    onCommit(safeId, ctx) {
      const noted = ctx.subtaskState('noted');
      for (const batch of noted.get()?.filter(({ id }) => id <= safeId) ?? []) {
        mkdirSync(folder, { recursive: true });
        writeFileSync(`${folder}.${ctx.subtaskIndex}`, batch.lines);
        const name = `${String(batch.id).padStart(6, '0')}-${ctx.subtaskIndex}`;
        renameSync(`${folder}.${ctx.subtaskIndex}`, join(folder, name));
      }
      noted.set(noted.get()?.filter(({ id }) => id > safeId));
    },
  };
}

/** Each takes a stream of lines, and reads them back from `path` when the job has finished. */
export const SINKS = {
  file: {
    build: (lines, path) => lines.writeLines(path),
    read: (path) => linesOf(readFileSync(path, 'utf8')),
  },
  'packed JSON': {
    build: (lines, path) => lines.writeJsonLines(path, { gzip: true }),
    read: (path) => linesOf(String(gunzipSync(readFileSync(path)))).map((line) => JSON.parse(line)),
  },
  'CSV parts': {
    wrap: (line) => ({ line }),
    build: (rows, path) => rows.writeCsv(`${path}/`),
    read: (path) => partsIn(path).flatMap((text) => linesOf(text).slice(1)),
  },
  commits: {
    build: (lines, path, { width = 2 }) =>
      lines.addSink(committingSink(path)).setParallelism(width),
    read: (path) => partsIn(path).flatMap(linesOf),
  },
  caller: {
    wrap: (line, index) => [index, line],
    read: (_, records, index) => records.filter(([at]) => at === index).map(([, line]) => line),
  },
};
