import { global } from './global.js';
import type { Strategy } from './strategy.js';

/** Routes as `global` does. It is the receiver that reads the channels in their chunks' order. */
export const inOrder: Strategy = { ...global, name: 'IN_ORDER' };
