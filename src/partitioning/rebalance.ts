import { murmur } from './key-groups.js';
import { RoundRobinPartitioner } from './round-robin-partitioner.js';
import type { Strategy } from './strategy.js';
import { allToAll } from './wiring.js';

export const rebalance: Strategy = {
  name: 'REBALANCE',
  wiring: allToAll,
  // A random start keeps many short inputs from all landing on subtask 0.
  createPartitioner: ({ channelCount, seed }) =>
    new RoundRobinPartitioner(channelCount, murmur(seed) % channelCount),
};
