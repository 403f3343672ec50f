import { Script } from 'node:vm';

let compiled = 0;

/**
 * Call before a subtask is built, so that it compiles the same texts as in the run before. V8 caches
 * every text that it compiles, and new ones in each run would pile up there.
 */
export function restartNumbering(): void {
  compiled = 0;
}

/** Compiles a function expression that may use the given `bindings` by name, and globals. */
export function compile<F>(expression: string, bindings: Record<string, unknown> = {}): F {
  // V8 takes a call between identical texts for recursion and will not inline it, so each gets a number.
  const text = `(function (${Object.keys(bindings).join()}) { 'use strict'; return ${expression} }) // ${compiled++}`;
  // Each run of a script has type feedback of its own, even if the bytecode comes from the cache.
  const factory = new Script(text, { filename: 'millrace:compiled' }).runInThisContext();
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
  return compile<F>(code.toString());
}
