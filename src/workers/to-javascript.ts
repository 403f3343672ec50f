import { createRequire } from 'node:module';
import { dirname, extname } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Loader, TransformFailure } from 'esbuild';

/** Compiles one file for this version of Node, with a source map inline. Imports stay as they are. */
export function toJavaScript(source: string, filename: string, compilerOptions = {}): string {
  // Loaded here, as a thread that finds every file in the cache never needs it.
  const { transformSync } = createRequire(import.meta.url)('esbuild') as typeof import('esbuild');
  const url = pathToFileURL(filename).href;
  try {
    return transformSync(source, {
      loader: (/[jt]sx?$/.exec(extname(filename))?.[0] ?? 'js') as Loader,
      target: `node${process.versions.node}`,
      tsconfigRaw: { compilerOptions },
      // The result runs as CommonJS, with jiti's variables in scope.
      define: {
        'import.meta': JSON.stringify({ url, filename, dirname: dirname(filename) }),
        'import.meta.env': 'process.env',
        'import.meta.resolve': 'jitiESMResolve',
      },
      sourcefile: url,
      sourcemap: 'inline',
      sourcesContent: false,
      // esbuild renames some classes, and checkpoints know a class by its name.
      keepNames: true,
    }).code;
  } catch (error) {
    const { text, location } = (error as TransformFailure).errors?.[0] ?? {};
    if (!location) throw error;
    throw new SyntaxError(`${text} at ${filename}:${location.line}:${location.column}`);
  }
}

/** What is used here of Babel's `NodePath`. jiti ships Babel without its types. */
interface Path {
  readonly node: { name?: string };
  readonly scope: { getBinding(name?: string): { path: Path } | undefined };
  get(key: string): Path;
  isFunction(): boolean;
  replaceWith(other: Path): void;
}

/**
 * A Babel plugin that undoes `keepNames` for all but classes. A function may be made for every
 * record, and esbuild's `__name(fn, 'name')` adds hundreds of nanoseconds to that.
 */
export const dropFunctionNames = {
  visitor: {
    CallExpression(call: Path): void {
      if (call.get('callee').node.name !== '__name') return;
      const named = call.get('arguments.0');
      const definition = call.scope.getBinding(named.node.name)?.path ?? named;
      if (definition.isFunction()) call.replaceWith(named);
    },
  },
};
