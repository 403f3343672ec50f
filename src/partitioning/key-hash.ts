import { badKey } from '../core/key.js';

// Java's hashCode for each key's Java twin, so that keys land where Flink puts them.

const bits = new DataView(new ArrayBuffer(8));
const NAN_HASH = 0x7ff80000;

export function hashText(text: string): number {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = ((hash << 5) - hash + text.charCodeAt(i)) | 0;
  return hash;
}

/** As an Integer if it fits one, as a Long if it is a safe integer, and otherwise as a Double. */
export function hashNumber(value: number): number {
  if ((value | 0) === value) return value | 0;
  if (Number.isSafeInteger(value)) return value ^ Math.floor(value / 2 ** 32);
  if (Number.isNaN(value)) return NAN_HASH;
  bits.setFloat64(0, value);
  return bits.getInt32(0) ^ bits.getInt32(4);
}

/** Throws if `key` is not a key. */
export function hashKey(key: unknown, whole: unknown = key): number {
  if (typeof key === 'string') return hashText(key);
  if (typeof key === 'number') return hashNumber(key);
  if (typeof key === 'boolean') return key ? 1231 : 1237;
  if (typeof key === 'bigint') {
    bits.setBigInt64(0, key);
    return bits.getInt32(0) ^ bits.getInt32(4);
  }
  if (!Array.isArray(key)) throw badKey(whole);
  let hash = 0;
  for (let i = 0; i < key.length; i++) hash = (Math.imul(hash, 31) + hashKey(key[i], whole)) | 0;
  return hash;
}
