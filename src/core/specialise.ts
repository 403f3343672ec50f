import { Script } from 'node:vm';

/**
 * esbuild's `--keep-names`, which tsx uses too, wraps inner functions in calls of a helper, and a copy
 * of their text needs something of that name. A minifier renames the helper, so this sample shows it.
 */
const NAME_HELPER = /([\w$]+)\(\s*\(\)\s*=>/.exec(String(() => ({ inner: () => {} })))?.[1];

/** How often each text has been compiled. */
const uses = new Map<string, number>();

/**
 * Call before a subtask is built, so that it compiles the same texts as other subtasks and runs did.
 * V8 caches every text that it compiles, and new ones in each run would pile up there.
 */
export function restartNumbering(): void {
  uses.clear();
}

/** Compiles a function expression that may use the given `bindings` by name, and globals. */
export function compile<F>(expression: string, bindings: Record<string, unknown> = {}): F {
  const text = `(function (${Object.keys(bindings).join()}) { 'use strict'; return ${expression} })`;
  // V8 takes a call between identical texts for recursion and will not inline it, so each gets a number.
  const number = uses.get(text) ?? 0;
  uses.set(text, number + 1);
  // Each run of a script has type feedback of its own, even if the bytecode comes from the cache.
  const factory = new Script(`${text} // ${number}`, {
    filename: 'millrace:compiled',
  }).runInThisContext();
  return factory(...Object.values(bindings)) as F;
}

/**
 * Returns a private copy of a function or class. Closures of one function share their type feedback,
 * so instances that share code slow each other down; a copy sees one callee at each call and inlines it.
 *
 * The code must be self-contained: it may use its parameters, globals and `const enum` members,
 * but nothing else from its module.
 */
export function specialise<F extends object>(code: F): F {
  const text = code.toString();
  return compile<F>(text, NAME_HELPER ? { [NAME_HELPER]: (named: unknown) => named } : {});
}

/**
 * Gives a function that V8 calls but does not inline, for code that is large, or hot only for a while.
 * Inlined, it is compiled again for every caller, and again whenever it takes a new branch.
 */
export function apart<F extends (a: never, b: never, c: never, d: never) => unknown>(fn: F): F {
  // V8 cannot know what an array holds, and `call` hides the callee from its type feedback.
  const box = [fn];
  return ((a, b, c, d) => box[0].call(undefined, a, b, c, d)) as F;
}
