import type { ExecutionPlan } from '../graph/describe.js';
import { plainText } from './terminal-text.js';

/** Flink's plan JSON, from `job.plan()`. */
export function planJson(plan: ExecutionPlan): string {
  // JSON leaves some characters that a terminal obeys, and reads `plainText`'s escapes for them.
  const lines = JSON.stringify(plan, undefined, 2).split('\n');
  return `${lines.map(plainText).join('\n')}\n`;
}
