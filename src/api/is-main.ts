import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isMainThread } from 'node:worker_threads';
import { registry } from '../core/registry.js';
import { toModuleUrl } from './job.js';

/**
 * Whether this module is the one that the process was started with, and this is the main thread.
 * @example if (isMain(import.meta.url)) await job.execute();
 */
export function isMain(url: string): boolean {
  const file = fileURLToPath(toModuleUrl('isMain', url));
  if (!isMainThread || process.argv[1] === undefined) return false;
  // Resolving as Node does follows links, and finds the extension in `node job`.
  const { resolve: locate } = createRequire(file);
  try {
    if (locate(resolve(process.argv[1])) !== locate(file)) return false;
  } catch {
    return false;
  }
  registry.passedGuard = true;
  return true;
}
