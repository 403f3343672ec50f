// Finds its way through JSON text without parsing it, so that a big file can be cut between values.
import { show } from '../../core/errors.js';
import { FormatError } from './format.js';
import { ONE_A_LINE } from './json-values.js';

const enum Char {
  Quote = 0x22,
  Comma = 0x2c,
  OpenBracket = 0x5b,
  Backslash = 0x5c,
  CloseBracket = 0x5d,
  OpenBrace = 0x7b,
  CloseBrace = 0x7d,
}

const OTHER_FORMAT = 'For a value on each line, use readJsonLines.';

export function skipSpace(text: string, from: number): number {
  const content = /[^ \t\r\n]/g;
  content.lastIndex = from;
  return content.exec(text)?.index ?? text.length;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === Char.Backslash) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

/** The comma, bracket or brace that ends the element or field at `from`, or -1 if the text ends first. */
export function itemEnd(text: string, from: number): number {
  let depth = 0;
  for (let at = from; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === Char.Quote) at = closingQuote(text, at);
    else if (code === Char.OpenBrace || code === Char.OpenBracket) depth++;
    else if (code === Char.Comma && depth === 0) return at;
    else if ((code === Char.CloseBrace || code === Char.CloseBracket) && depth-- === 0) return at;
  }
  return -1;
}

/** The bracket or brace that closes the array or object in which `from` lies, or -1. */
function closing(text: string, from: number): number {
  let end = itemEnd(text, from);
  while (text[end] === ',') end = itemEnd(text, end + 1);
  return end;
}

/**
 * The position after the opening bracket of the array at `path`, or -1 if the text ends first.
 * `encoding` is how `text` was decoded.
 */
export function arrayStart(
  text: string,
  path: readonly string[],
  encoding: BufferEncoding,
): number {
  let at = skipSpace(text, 0);
  const refuse = (problem: string): FormatError => new FormatError(problem, text.slice(0, at));
  for (const name of path) {
    if (at === text.length) return -1;
    if (text[at] !== '{')
      throw refuse(
        `this is not an object, so it has no field ${show(name)}. Correct the option at.`,
      );
    const names: string[] = [];
    for (let end = at; ;) {
      const start = skipSpace(text, end + 1);
      const after = closingQuote(text, start) + 1;
      if (text[start] === '"' && after <= text.length) {
        names.push(JSON.parse(Buffer.from(text.slice(start, after), encoding).toString()));
        if (names.at(-1) === name) {
          at = skipSpace(text, skipSpace(text, after) + 1);
          break;
        }
      }
      if ((end = itemEnd(text, start)) < 0) return -1;
      if (text[end] !== ',')
        throw refuse(
          `this object has no field ${show(name)}, but has ${show(names)}. Correct the option at.`,
        );
    }
  }
  if (at === text.length) return -1;
  if (text[at] === '[') return at + 1;
  const [found] = text.slice(at, at + 20).split(/[\r\n]/);
  const what = path.length > 0 ? `the value at ${show(path.join('.'))}` : 'the file';
  const inside =
    text[at] === '{'
      ? " If the array lies in this object, give its path, as in { at: 'data.items' }."
      : '';
  throw refuse(`${what} starts with ${show(found)}, not "[".${inside} ${OTHER_FORMAT}`);
}

/** Checks what follows the array that closes at `end`, inside `depth` objects. Returns whether they close too. */
export function checkEnding(text: string, end: number, depth: number): boolean {
  if (text[end] !== ']') throw new FormatError('this "}" has no "{".', text.slice(0, end));
  for (let left = depth; left > 0; left--) if ((end = closing(text, end + 1)) < 0) return false;
  const after = skipSpace(text, end + 1);
  if (after === text.length) return true;
  throw new FormatError(
    `text follows the ${depth > 0 ? 'object' : 'array'}'s end. Does the file hold several JSON values? ${ONE_A_LINE}, and use readJsonLines.`,
    text.slice(0, after),
  );
}
