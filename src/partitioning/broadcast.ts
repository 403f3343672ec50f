import { FixedPartitioner } from './fixed-partitioner.js';
import type { Strategy } from './strategy.js';
import { allToAll } from './wiring.js';

export const broadcast: Strategy = {
  name: 'BROADCAST',
  wiring: allToAll,
  scatters: 'a broadcast',
  broadcasts: true,
  createPartitioner: () => new FixedPartitioner(0),
};
