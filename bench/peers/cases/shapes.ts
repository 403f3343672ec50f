// Many kinds of record, against the same records in batches through `postMessage`.
import { timeExchange, type Exchange } from 'millrace/bench';
import { defineCase, type Group } from '../case.js';
import { exchangeOf, millrace, type CheckedExchange } from '../sides/exchange.js';
import { postMessage } from '../sides/post-message.js';

const ROWS: [Exchange['shape'], 'keyBy' | 'rebalance', records: number, atLeast?: number][] = [
  ['event', 'rebalance', 5_000_000],
  ['tuple', 'keyBy', 3_000_000],
  ['nested', 'rebalance', 2_000_000],
  ['optional', 'rebalance', 2_000_000],
  ['wide', 'rebalance', 500_000],
  ['mixed', 'rebalance', 2_000_000],
  ['unique', 'rebalance', 3_000_000],
  ['chinese', 'rebalance', 3_000_000],
  ['kilobyte', 'rebalance', 1_000_000, 1.2],
  ['buffer', 'rebalance', 1_000_000],
  ['arrayKey', 'keyBy', 2_000_000],
  ['manyKeys', 'keyBy', 5_000_000],
  ['hotKey', 'keyBy', 2_000_000],
];

const nestedAgainstFlat = defineCase<CheckedExchange>({
  name: 'nested-vs-event',
  unit: 'M records/s',
  size: 10_000_000,
  prepare: exchangeOf('rebalance', 'nested'),
  sides: { millrace, event: (input) => timeExchange({ ...input, shape: 'event' }) },
  targets: [{ against: 'event', atLeast: 0.25 }],
});

const stampedAgainstPlain = defineCase<CheckedExchange>({
  name: 'stamped-vs-event',
  unit: 'M records/s',
  size: 12_000_000,
  prepare: exchangeOf('rebalance', 'event'),
  sides: { millrace: (input) => millrace({ ...input, stamped: true }), event: millrace },
  targets: [{ against: 'event', atLeast: 0.8 }],
});

export const shapes: Group = {
  name: 'shapes',
  chart: 'postMessage',
  cases: [
    ...ROWS.map(([shape, strategy, size, atLeast = 2.5]) =>
      defineCase({
        name: shape,
        unit: 'M records/s',
        size,
        prepare: exchangeOf(strategy, shape),
        sides: { millrace, postMessage },
        targets: [{ against: 'postMessage', atLeast }],
      }),
    ),
    nestedAgainstFlat,
    stampedAgainstPlain,
  ],
};
