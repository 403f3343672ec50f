import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

export const root = new URL('../..', import.meta.url);

export const JITI = 'node_modules/jiti/lib/jiti-cli.mjs';

/** Runs Node in the project's folder and gives the lines it printed. Rejects if it fails. */
export async function linesOf(args, env = {}) {
  const options = { cwd: root, timeout: 120_000, env: { ...process.env, ...env } };
  const { stdout } = await promisify(execFile)(process.execPath, args, options);
  return stdout.split('\n').slice(0, -1);
}

/** A file that lasts as long as the test `t`. */
export function textFile(t, text) {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'text.txt');
  writeFileSync(file, text);
  return file;
}
