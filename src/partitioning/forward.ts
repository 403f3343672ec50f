import { FixedPartitioner } from './fixed-partitioner.js';
import type { Strategy } from './strategy.js';
import { pointwise } from './wiring.js';

export const forward: Strategy = {
  name: 'FORWARD',
  wiring: pointwise,
  createPartitioner: () => new FixedPartitioner(0),
};
