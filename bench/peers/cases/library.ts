// What a job costs the program that it runs in.
import { defineCase, type Group } from '../case.js';
import { firstAndSecondRun, loopDelayP99, throughJob, throughPiscina } from '../sides/library.js';

const orders = { size: 2_000_000, prepare: (records: number) => records };

export const library: Group = {
  name: 'library',
  cases: [
    defineCase({
      ...orders,
      name: 'round-trip',
      unit: 'M records/s',
      sides: { millrace: throughJob, piscina: throughPiscina },
      targets: [{ against: 'piscina', atLeast: 3 }],
    }),
    defineCase({
      name: 'second-run',
      unit: 'ms',
      size: 4,
      prepare: () => null,
      sides: {
        millrace: async () => (await firstAndSecondRun())[1],
        'first-run': async () => (await firstAndSecondRun())[0],
      },
      targets: [{ against: 'first-run', atLeast: 10 }],
    }),
    defineCase({
      ...orders,
      name: 'event-loop-p99',
      unit: 'ms',
      sides: { millrace: loopDelayP99 },
      targets: [{ under: 20 }],
    }),
  ],
};
