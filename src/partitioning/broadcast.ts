import { FixedPartitioner } from './fixed-partitioner.js';
import { Channel, type Strategy } from './strategy.js';
import { allToAll } from './wiring.js';

export const broadcast: Strategy = {
  name: 'BROADCAST',
  wiring: allToAll,
  broadcasts: true,
  createPartitioner: () => new FixedPartitioner(Channel.All),
};
