// jiti finds and links the modules, but its own compiler knows nothing of tsconfig.json, so esbuild
// goes first. tsx does both, but on Node 20 it would start a second thread for every worker.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { types } from 'node:util';
import { isMainThread } from 'node:worker_threads';
import type { TsConfigResult } from 'get-tsconfig';
import type { Jiti, TransformOptions, TransformResult } from 'jiti';
import { messageOf } from '../core/errors.js';
import { dropFunctionNames, toJavaScript } from './to-javascript.js';

// import() would first scan each package for its exports, in every thread.
const require = createRequire(import.meta.url);
const { createJiti } = require('jiti') as typeof import('jiti');
const tsconfigs = require('get-tsconfig') as typeof import('get-tsconfig');

const EVALUATE = 'millrace:evaluate';
const SCOPE = 'exports, require, module, __filename, __dirname, jitiImport, jitiESMResolve';

/** Imports a module, compiling it and whatever it imports that Node cannot load. */
export async function importCompiled(url: string): Promise<unknown> {
  process.setSourceMapsEnabled(true);
  const filename = fileURLToPath(url);
  const tsconfig = findTsconfig(filename);
  // interopDefault would put a proxy in front of every imported function.
  const plain = createJiti(url, { interopDefault: false });
  const { fsCache, extensions, transform: link } = plain.options;
  const { paths, baseUrl } = tsconfig?.config.compilerOptions ?? {};
  // Handed over ready, as `require` would compile a second copy.
  const millrace = await plain.import('millrace', { try: true });

  function transform(file: TransformOptions): TransformResult {
    const config = tsconfig && tsconfigs.createFilesMatcher(tsconfig)(file.filename!);
    const { code, error } = link!({
      ...file,
      source: toJavaScript(file.source, file.filename!, config?.compilerOptions),
      ts: false,
      retainLines: false,
      babel: { sourceMaps: 'inline', plugins: [dropFunctionNames] },
    });
    if (error) return { code, error };
    const body = code.replace(/^#!/, '//');
    const text = `return ${file.async ? 'async ' : ''}function (${SCOPE}) { ${body}\n}`;
    const call = `return require('${EVALUATE}')(${JSON.stringify(text)}, ${SCOPE});`;
    // With the file's own name, this call would show in stacks as its first line.
    return { code: `${call}\n//# sourceURL=millrace:compiled\n` };
  }

  // jiti's cache goes by a file's text alone. This bundle's name holds a hash of its own text.
  const compiler = [import.meta.url, require('esbuild/package.json').version, process.version];
  const key = createHash('sha256').update(JSON.stringify([compiler, tsconfig]));
  return createJiti(url, {
    transform,
    fsCache: fsCache && join(String(fsCache), `millrace-${key.digest('hex').slice(0, 16)}`),
    extensions: [...extensions!, '.jsx'],
    // jiti reads the file again for every module.
    tsconfigPaths: paths || baseUrl ? tsconfig!.path : false,
    interopDefault: false,
    virtualModules: { [EVALUATE]: evaluate, ...(millrace !== undefined && { millrace }) },
  }).evalModule(readFileSync(filename, 'utf8'), { filename, async: true, forceTranspile: true });
}

/** Agrees with a caller that runs under tsx: its `--tsconfig` counts, and a broken file does not. */
function findTsconfig(filename: string): TsConfigResult | undefined {
  const named = process.env.TSX_TSCONFIG_PATH;
  const path = named ? resolve(named) : tsconfigs.findTsconfig(dirname(filename));
  try {
    return path === undefined ? undefined : { path, config: tsconfigs.parseTsconfig(path) };
  } catch (error) {
    if (isMainThread) process.emitWarning(`${path} is ignored: ${messageOf(error)}`);
    return undefined;
  }
}

type Compilable = { _compile(text: string, filename: string): (...scope: unknown[]) => unknown };
type Scope = [unknown, Jiti, Compilable, string, string, Jiti['import'], Jiti['esmResolve']];

/** Runs a module through Node, which reads its source map. jiti would use `vm`, which does not. */
function evaluate(text: string, ...scope: Scope): unknown {
  const [, jiti, module, filename] = scope;
  const importFrom = (id: string) =>
    jiti.import(id).then(
      (imported) => withCommonJsNames(imported, id, jiti),
      (error) => Promise.reject(asImportError(error, id, filename)),
    );
  return module._compile(text, filename)(...scope.with(5, importFrom as Jiti['import']));
}

/** jiti reports a missing import as a failed `require`, over several lines. This words it as Node does. */
function asImportError(error: unknown, id: string, filename: string): unknown {
  const missing = `Cannot find module '${id}'`;
  if (!messageOf(error).startsWith(`${missing}\n`)) return error;
  const message = `${missing} imported from ${filename}`;
  // The frames would all be the loader's.
  const stack = `Error: ${message}`;
  return Object.assign(new Error(message), { code: 'ERR_MODULE_NOT_FOUND', stack });
}

/** Node exports only the names that it can find in a CommonJS module's text. This adds the others. */
function withCommonJsNames(imported: unknown, id: string, jiti: Jiti): unknown {
  if (!types.isModuleNamespaceObject(imported) || isBuiltin(id)) return imported;
  const all = (imported as { default?: object }).default;
  if (all !== Object(all) || id.startsWith('data:')) return imported;
  if (require.cache[fileURLToPath(jiti.esmResolve(id))]?.exports !== all) return imported;
  return Object.create(all!, {
    ...Object.getOwnPropertyDescriptors(all),
    ...Object.getOwnPropertyDescriptors(imported),
  });
}
