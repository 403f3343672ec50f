import { inspect } from 'node:util';
import { PlanError, show } from '../core/errors.js';
import type { Host } from '../operators/host.js';
import type { Operator, OperatorDefinition } from '../operators/operator.js';
import { nearestJson } from './writing/json.js';

const WHOLE_ON_ONE_LINE = {
  depth: Infinity,
  maxArrayLength: Infinity,
  maxStringLength: Infinity,
  breakLength: Infinity,
  compact: true,
};

/** As Flink prints: an array as a tuple, and a typed array as a Java array. */
function format(value: unknown, outer?: readonly unknown[]): string {
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) {
    if (outer?.includes(value)) return '[Circular]';
    const path = outer ? [...outer, value] : [value];
    return `(${value.map((item) => format(item, path)).join(',')})`;
  }
  if (ArrayBuffer.isView(value) && 'join' in value) return `[${(value as Uint8Array).join(', ')}]`;
  return inspect(value, WHOLE_ON_ONE_LINE);
}

function linePrinter({ stdout, fail }: Host, toLine: (value: unknown) => string): Operator {
  return {
    push(value) {
      try {
        stdout.append(`${toLine(value)}\n`);
      } catch (error) {
        throw fail(error);
      }
    },
  };
}

export function printSink(prefix: unknown = ''): OperatorDefinition {
  if (typeof prefix !== 'string' && prefix !== null) {
    throw new PlanError(`print's prefix must be a string, but is ${show(prefix)}.`);
  }
  return {
    name: 'Print to Std. Out',
    onlyReads: true,
    create(host) {
      const { subtaskIndex, parallelism } = host;
      const label = [prefix, parallelism > 1 && subtaskIndex + 1].filter(Boolean).join(':');
      const start = label && `${label}> `;
      return linePrinter(host, (value) => start + format(value));
    },
  };
}

/** How the command line shows the stream that a job returns. */
export function printJsonSink(): OperatorDefinition {
  return {
    name: 'JSON Lines to Std. Out',
    onlyReads: true,
    followsInput: true,
    create: (host) => linePrinter(host, nearestJson),
  };
}
