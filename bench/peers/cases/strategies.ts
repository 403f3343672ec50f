// Each strategy on each of the three shapes, against Flink.
import { strategyNames } from 'millrace/bench';
import { shapeNames } from '#internal/bench/shapes.js';
import { defineCase, type Group } from '../case.js';
import { exchangeOf, flink, millrace } from '../sides/exchange.js';

const RECORDS = { number: 20_000_000, string: 15_000_000, event: 12_000_000 };

export const strategies: Group = {
  name: 'strategies',
  mean: { against: 'flink', atLeast: 3 },
  chart: 'flink',
  cases: shapeNames.flatMap((shape) =>
    strategyNames.map((strategy) =>
      defineCase({
        name: `${strategy}/${shape}`,
        unit: 'M records/s',
        size: RECORDS[shape],
        prepare: exchangeOf(strategy, shape),
        sides: { millrace, flink },
        targets: [{ against: 'flink', atLeast: shape === 'number' ? 5 : 2 }],
      }),
    ),
  ),
};
