import { createRequire } from 'node:module';
import { registry } from '../core/registry.js';

const NEEDS_COMPILER = /\.([cm]?ts|[jt]sx)$/;
/** What Node says when JavaScript imports TypeScript that it cannot run itself. */
const COMPILER_CODES = ['ERR_UNKNOWN_FILE_EXTENSION', 'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX'];

type Exports = Record<string, unknown>;

/** Imports a job's module, refusing one that starts a job as it loads. */
export async function loadModule(url: string): Promise<Exports> {
  let started: Error | undefined;
  registry.onStartWhileLoading = (error) => (started ??= error);
  try {
    const exports = await importAnyLanguage(url);
    if (started === undefined) return exports;
  } catch (error) {
    if (started === undefined) throw error;
  } finally {
    registry.onStartWhileLoading = undefined;
  }
  // Also if the module caught it: the rest of its top level would run again in every thread.
  throw started;
}

async function importAnyLanguage(url: string): Promise<Exports> {
  if (!NEEDS_COMPILER.test(new URL(url).pathname)) {
    try {
      return await import(url);
    } catch (error) {
      if (!COMPILER_CODES.includes((error as NodeJS.ErrnoException)?.code ?? '')) throw error;
    }
  }
  process.setSourceMapsEnabled(true);
  // import() would first scan all of jiti for its exports, in every thread.
  const { createJiti } = createRequire(import.meta.url)('jiti') as typeof import('jiti');
  // interopDefault would put a proxy in front of every imported function.
  return createJiti(url, { sourceMaps: true, interopDefault: false, tsconfigPaths: true }).import(
    url,
  );
}
