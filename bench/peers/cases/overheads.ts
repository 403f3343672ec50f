// What a job costs besides its rate: starting, memory, chained operators, width and delay.
import { deepStrictEqual } from 'node:assert';
import { defineCase, type Group } from '../case.js';
import { delayP99 } from '../sides/delay-job.js';
import { exchangeOf, flink, millrace, type CheckedExchange } from '../sides/exchange.js';

const NAMES = ['flink', 'hanmeimei', 'java', 'lilei', 'lili', 'lucy'];

function check(stdout: string): void {
  const printed = [...stdout.matchAll(/^\d> (.*)$/gm)].map((match) => match[1]);
  deepStrictEqual(printed.sort(), NAMES);
}

const launch = (extension: string, args: string[], atLeast: number) =>
  defineCase({
    name: `launch/${extension}`,
    unit: 'ms',
    size: NAMES.length,
    prepare: () => null,
    sides: {
      millrace: { launch: 'node', args, check },
      flink: { launch: 'flink', args: ['Peer', 'hello'], check },
    },
    targets: [{ against: 'flink', atLeast }],
  });

const keyedEvents = {
  unit: 'M records/s',
  size: 12_000_000,
  prepare: exchangeOf('keyBy', 'event'),
} as const;

export const overheads: Group = {
  name: 'overheads',
  cases: [
    launch('mjs', ['bench/peers/sides/hello.mjs'], 10),
    launch('ts', ['dist/cli.js', 'run', 'bench/peers/sides/hello-typed.ts'], 5),
    defineCase({
      ...keyedEvents,
      name: 'memory',
      unit: 'MB',
      sides: { millrace, flink },
      targets: [{ against: 'flink', atLeast: 2 }],
    }),
    defineCase<CheckedExchange>({
      ...keyedEvents,
      name: 'five-maps',
      sides: { millrace: (input) => millrace({ ...input, maps: 5 }), 'no-maps': millrace },
      targets: [{ against: 'no-maps', atLeast: 0.85 }],
    }),
    defineCase<CheckedExchange>({
      ...keyedEvents,
      name: '8x8',
      size: 40_000_000,
      sides: { millrace: (input) => millrace({ ...input, up: 8, down: 8 }), '2x2': millrace },
      targets: [{ against: '2x2', atLeast: 0.7 }],
    }),
    defineCase({
      name: 'delay-p99',
      unit: 'ms',
      size: 2000,
      prepare: (records) => records,
      sides: { millrace: delayP99 },
      targets: [{ under: 5 }],
    }),
  ],
};
