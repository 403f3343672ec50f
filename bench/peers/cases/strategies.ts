// Each strategy on four shapes, against Flink.
import { strategyNames } from 'millrace/bench';
import { defineCase, type Group } from '../case.js';
import { exchangeOf, flink, millrace } from '../sides/exchange.js';

const ROWS = [
  ['number', 20_000_000, 8],
  ['string', 15_000_000, 3],
  ['tuple', 12_000_000, 3],
  ['event', 12_000_000, 2.5],
] as const;

export const strategies: Group = {
  name: 'strategies',
  mean: { against: 'flink', atLeast: 3 },
  chart: 'flink',
  cases: ROWS.flatMap(([shape, size, atLeast]) =>
    strategyNames.map((strategy) =>
      defineCase({
        name: `${strategy}/${shape}`,
        unit: 'M records/s',
        size,
        prepare: exchangeOf(strategy, shape),
        sides: { millrace, flink },
        targets: [{ against: 'flink', atLeast }],
      }),
    ),
  ),
};
