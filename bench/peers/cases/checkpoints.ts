// What a checkpoint every second costs, with little state and with much.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RunOptions } from 'millrace';
import { timeExchange } from 'millrace/bench';
import { defineCase, type Group } from '../case.js';
import { type CheckedExchange, exchangeOf } from '../sides/exchange.js';
import { countsOf, timeCounts } from '../sides/many-keys.js';

function sidesOf<Input>(time: (input: Input, options: RunOptions) => Promise<number>) {
  return {
    async millrace(input: Input) {
      const dir = mkdtempSync(join(tmpdir(), 'millrace-bench-'));
      try {
        return await time(input, { checkpoint: { dir, intervalMs: 1000 } });
      } finally {
        rmSync(dir, { recursive: true });
      }
    },
    off: (input: Input) => time(input, {}),
  };
}

export const checkpoints: Group = {
  name: 'checkpoints',
  cases: [
    defineCase({
      name: 'keyBy/event',
      unit: 'M records/s',
      size: 30_000_000,
      prepare: exchangeOf('keyBy', 'event'),
      sides: sidesOf<CheckedExchange>((input, options) =>
        timeExchange(input, input.expected, options),
      ),
      targets: [{ against: 'off', atLeast: 0.95 }],
    }),
    defineCase({
      name: 'million-keys',
      unit: 'M records/s',
      size: 10_000_000,
      prepare: countsOf,
      sides: sidesOf(timeCounts),
      targets: [{ against: 'off', atLeast: 0.8 }],
    }),
  ],
};
