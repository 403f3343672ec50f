import { checkInteger } from '../core/checks.js';
import type { Key } from '../core/key.js';
import { hashKey } from './key-hash.js';

export const MAX_KEY_GROUPS = 32_768;

/** MurmurHash3 of one 32-bit word with seed 0, made non-negative the way Flink does it. */
export function murmur(word: number): number {
  let hash = Math.imul(word, 0xcc9e2d51);
  hash = Math.imul((hash << 15) | (hash >>> 17), 0x1b873593);
  hash = (Math.imul((hash << 13) | (hash >>> 19), 5) + 0xe6546b64) ^ 4;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  hash ^= hash >>> 16;
  // The absolute value, with no branch to mispredict. The mask turns -2^31 into 0.
  const sign = hash >> 31;
  return ((hash ^ sign) - sign) & 0x7fffffff;
}

/** Flink's default: room to grow by half, rounded up to a power of two. */
export function defaultMaxParallelism(parallelism: number): number {
  const wanted = parallelism + (parallelism >> 1);
  return Math.min(MAX_KEY_GROUPS, Math.max(128, 2 ** Math.ceil(Math.log2(wanted))));
}

export function keyGroupOf(key: unknown, maxParallelism: number): number {
  return murmur(hashKey(key)) % maxParallelism;
}

export function subtaskOfGroup(group: number, parallelism: number, maxParallelism: number): number {
  return Math.floor((group * parallelism) / maxParallelism);
}

/**
 * The index of the subtask that `keyBy` sends a key to. It is the same in Flink.
 * @example subtaskForKey('beijing', 4)
 */
export function subtaskForKey(key: Key, parallelism: number, maxParallelism?: number): number {
  checkInteger('parallelism', parallelism, 1, MAX_KEY_GROUPS);
  const groups = maxParallelism ?? defaultMaxParallelism(parallelism);
  checkInteger('maxParallelism', groups, parallelism, MAX_KEY_GROUPS);
  return subtaskOfGroup(keyGroupOf(key, groups), parallelism, groups);
}
