// Loading KeyedStream is what gives DataStream its keyBy.
import '../api/keyed-stream.js';
import type { DataStream } from '../api/data-stream.js';
import { partitionByHash, type Shape } from './shapes.js';

export const routes = {
  keyBy: (stream, shape) => stream.keyBy(shape.keyOf),
  shuffle: (stream) => stream.shuffle(),
  rebalance: (stream) => stream.rebalance(),
  rescale: (stream) => stream.rescale(),
  broadcast: (stream) => stream.broadcast(),
  global: (stream) => stream.global(),
  forward: (stream) => stream.forward(),
  custom: (stream, shape) => stream.partitionCustom(partitionByHash(shape), shape.keyOf),
} satisfies Record<string, (stream: DataStream<unknown>, shape: Shape) => DataStream<unknown>>;

export type StrategyName = keyof typeof routes;
export const strategyNames = Object.keys(routes) as StrategyName[];
