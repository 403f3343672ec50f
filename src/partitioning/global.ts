import { FixedPartitioner } from './fixed-partitioner.js';
import type { Strategy } from './strategy.js';
import { allToFirst } from './wiring.js';

export const global: Strategy = {
  name: 'GLOBAL',
  wiring: allToFirst,
  gathers: true,
  createPartitioner: () => new FixedPartitioner(0),
};
