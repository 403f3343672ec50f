import type { Strategy } from './strategy.js';
import { allToAll } from './wiring.js';

/** Only the edge's writer can see which receivers are free, so it picks the channel. */
export const balance: Strategy = {
  name: 'BALANCE',
  wiring: allToAll,
  followsLoad: true,
  createPartitioner: ({ load }) => ({ selectChannel: () => load!.channel }),
};
