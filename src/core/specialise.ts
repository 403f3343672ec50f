import { compileFunction } from 'node:vm';

let compiled = 0;

/** Compiles a function expression that may use the given `bindings` by name, and globals. */
export function compile<F>(expression: string, bindings: Record<string, unknown> = {}): F {
  // V8 shares code between identical texts, so each gets a number of its own.
  const body = `'use strict'; return ${expression} // ${compiled++}`;
  const factory = compileFunction(body, Object.keys(bindings), { filename: 'millrace:compiled' });
  return factory(...Object.values(bindings)) as F;
}

/**
 * Returns a private copy of a function or class. V8 keeps type feedback per source text, so
 * instances that share code slow each other down; a copy sees one callee at each call and inlines it.
 *
 * The code must be self-contained: it may use its parameters, globals and `const enum` members,
 * but nothing else from its module.
 */
export function specialise<F extends object>(code: F): F {
  return compile<F>(code.toString());
}
