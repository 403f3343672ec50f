// The input and sides that all cases of one edge share.
import type { Tally } from '#internal/bench/checked-run.js';
import { tallyOf, timeExchange, type Exchange } from 'millrace/bench';

export type CheckedExchange = Exchange & { expected: Tally };

/** A `prepare` function; 2 x 2 subtasks unless told otherwise. */
export function exchangeOf(strategy: Exchange['strategy'], shape: Exchange['shape'], subtasks = 2) {
  return (records: number): CheckedExchange => {
    const exchange = { strategy, shape, up: subtasks, down: subtasks, records };
    return { ...exchange, expected: tallyOf(exchange) };
  };
}

export const millrace = (input: CheckedExchange) => timeExchange(input, input.expected);

export const flink = {
  flink: ({ strategy, shape, up, down, records, expected }: CheckedExchange) => ({
    args: ['Peer', 'exchange', strategy, shape, up, down, records],
    expected,
  }),
};
