// How much work per record it takes before threads pay.
import type { ShapeName } from '#internal/bench/shapes.js';
import { defineCase, type Group } from '../case.js';
import { stepsFor } from '../sides/churn.js';
import { piscina } from '../sides/piscina.js';
import { loop, millrace, plainLoop, type CheckedWork } from '../sides/work.js';

const MICROSECONDS = [0.1, 0.2, 0.5, 1, 3, 10];
/** Each case holds about this much work. */
const TOTAL_MICROSECONDS = 1_500_000;

const workOf = (shape: ShapeName, microseconds: number) => ({
  unit: 'M records/s' as const,
  size: Math.round(TOTAL_MICROSECONDS / microseconds),
  prepare(records: number): CheckedWork {
    const plan = { shape, records, steps: stepsFor(microseconds) };
    return { ...plan, expected: plainLoop(plan) };
  },
});

export const work: Group = {
  name: 'work',
  chart: 'loop',
  cases: [
    ...MICROSECONDS.map((microseconds) =>
      defineCase({
        ...workOf('event', microseconds),
        name: `${microseconds}us`,
        sides: { millrace, loop },
      }),
    ),
    defineCase({
      ...workOf('number', 10),
      name: 'pool',
      size: 300_000,
      sides: { millrace, piscina },
      targets: [{ against: 'piscina', atLeast: 0.95 }],
    }),
  ],
};
