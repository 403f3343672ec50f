import { mkdirSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';

/** Where a generated input is kept between runs. */
export function cachePath(name: string): string {
  const folder = join(tmpdir(), `millrace-bench-${userInfo().username}`);
  mkdirSync(folder, { recursive: true });
  return join(folder, name);
}
