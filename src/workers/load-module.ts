import Module from 'node:module';
import { registry } from '../core/registry.js';

const NEEDS_COMPILER = /\.([cm]?ts|[jt]sx)($|[?#])/;
/** What Node says of imports that a compiling caller, such as tsx or vitest, accepts. */
const COMPILER_CODES = [
  'ERR_IMPORT_ASSERTION_TYPE_MISSING',
  'ERR_IMPORT_ATTRIBUTE_MISSING',
  'ERR_MODULE_NOT_FOUND',
  'ERR_UNKNOWN_FILE_EXTENSION',
  'ERR_UNSUPPORTED_DIR_IMPORT',
  'MODULE_NOT_FOUND',
];
/** Two that have no code: a name that Node cannot see in CommonJS, and TypeScript read by `require`. */
const COMPILER_SYNTAX = /is a CommonJS module|^.*\.([cm]?ts|[jt]sx):\d+\n/;

type Exports = Record<string, unknown>;

/** Node remembers the modules that it loads itself. */
const compiled = new Map<string, Exports>();

/** Imports a job's module, refusing one that starts a job as it loads. */
export async function loadModule(url: string): Promise<Exports> {
  let started: Error | undefined;
  registry.onStartWhileLoading = (error) => (started ??= error);
  try {
    const exports = compiled.get(url) ?? (await importAnyLanguage(url));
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
  if (!NEEDS_COMPILER.test(url)) {
    try {
      return await withoutTypeStripping(['import', 'require'], () => import(url));
    } catch (error) {
      const { code = '', stack = '' } = Object(error) as NodeJS.ErrnoException;
      if (!COMPILER_CODES.includes(code) && !COMPILER_SYNTAX.test(stack)) throw error;
      // The module may have defined jobs before it failed, and will define them again.
      registry.jobs.delete(url);
    }
  }
  const { importCompiled } = await import('./import-compiled.js');
  // jiti finds TypeScript files with require.resolve, so that must stay as it is.
  const exports = (await withoutTypeStripping(['import'], () => importCompiled(url))) as Exports;
  compiled.set(url, exports);
  return exports;
}

type Resolve = (specifier: string, context: { conditions: Iterable<string> }) => { url: string };
/** Node has had this since 22.15. */
interface Hookable {
  registerHooks?(hooks: {
    resolve(...given: [...Parameters<Resolve>, Resolve]): ReturnType<Resolve>;
  }): { deregister(): void };
}

/** Newer Nodes run TypeScript themselves but ignore tsconfig.json. This has them refuse it, as Node 20 does. */
async function withoutTypeStripping<T>(ways: string[], load: () => Promise<T>): Promise<T> {
  const hooks = (Module as Hookable).registerHooks?.({
    resolve(specifier, context, next) {
      const found = next(specifier, context);
      if (
        NEEDS_COMPILER.test(found.url) &&
        [...context.conditions].some((way) => ways.includes(way))
      ) {
        const error = new Error(`${found.url} needs compiling.`);
        throw Object.assign(error, { code: 'ERR_UNKNOWN_FILE_EXTENSION' });
      }
      return found;
    },
  });
  try {
    return await load();
  } finally {
    hooks?.deregister();
  }
}
