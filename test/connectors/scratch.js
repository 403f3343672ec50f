import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Writes `files`, by relative path, to a folder that lasts as long as the test `t`. */
export function scratch(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** The text of `count` lines that hold 0, 1, 2 and so on. */
export function numbered(count, end = '\n') {
  return Array.from({ length: count }, (_, index) => index + end).join('');
}
