import { hashNumber, hashText } from '../partitioning/key-hash.js';

/** Deep enough for real records, and it ends a cycle. */
const DEEPEST = 8;

function mix(a: number, b: number): number {
  const product = Math.imul(Math.imul(a, 31) + b + 1, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** 32 bits that depend on a record's contents, but not on the order of fields, Maps or Sets. */
export function digestOf(value: unknown, depth = 0): number {
  if (typeof value === 'number') return mix(1, hashNumber(value));
  if (typeof value === 'string') return mix(2, hashText(value));
  if (typeof value !== 'object' || value === null) return mix(3, hashText(String(value)));
  if (value instanceof Date) return mix(4, hashNumber(value.getTime()));
  if (depth === DEEPEST) return 0;

  let digest = 0;
  if (value instanceof Map || value instanceof Set) {
    for (const item of value) digest = (digest + digestOf(item, depth + 1)) | 0;
  } else if (Symbol.iterator in value) {
    for (const item of value as Iterable<unknown>) digest = mix(digest, digestOf(item, depth + 1));
  } else {
    for (const [name, field] of Object.entries(value)) {
      digest = (digest + mix(hashText(name), digestOf(field, depth + 1))) | 0;
    }
  }
  return mix(5, digest);
}
