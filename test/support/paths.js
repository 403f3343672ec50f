import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const projectRoot = fileURLToPath(new URL('../..', import.meta.url));

export const cliPath = join(projectRoot, 'dist', 'cli.js');

export const fixture = (name) => join(projectRoot, 'test', 'fixtures', name);

/** What Apache Flink did when it ran the same job. */
export const recording = (name) => JSON.parse(readFileSync(fixture(`flink/${name}.json`), 'utf8'));

/** An empty folder that is removed when the test `t` ends. */
export function scratchFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
