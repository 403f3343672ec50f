import { RoundRobinPartitioner } from './round-robin-partitioner.js';
import type { Strategy } from './strategy.js';
import { pointwise } from './wiring.js';

export const rescale: Strategy = {
  name: 'RESCALE',
  wiring: pointwise,
  createPartitioner: ({ channelCount }) => new RoundRobinPartitioner(channelCount, 0),
};
