import type { Wiring } from './strategy.js';

function range(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, offset) => start + offset);
}

export const allToAll: Wiring = (_index, _upstreamCount, downstreamCount) =>
  range(0, downstreamCount);

export const allToFirst: Wiring = () => [0];

/** Each subtask of the narrower side gets a contiguous run of the wider side, rounded as Flink does. */
export const pointwise: Wiring = (index, upstreamCount, downstreamCount) => {
  const boundary = (at: number): number => Math.ceil((at * downstreamCount) / upstreamCount);
  const end = boundary(index + 1);
  return range(upstreamCount > downstreamCount ? end - 1 : boundary(index), end);
};
