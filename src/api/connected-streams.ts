import { PlanError } from '../core/errors.js';
import type { Input } from '../graph/graph.js';
import { isBounded } from '../graph/boundedness.js';
import { connectedOperator } from '../operators/connected.js';
import type { ConnectedContext, Context } from '../operators/context.js';
import { Side } from '../core/flow.js';
import type { Lifecycle } from '../operators/user-function.js';
import type { DataStream } from './data-stream.js';

/** The rich function of two connected streams. Its methods share its fields and its state. */
export interface ConnectedFunction<Left, Right, Out, LeftCtx, RightCtx> extends Lifecycle<
  Out,
  LeftCtx & RightCtx & ConnectedContext<Out>
> {
  processLeft(value: Left, ctx: LeftCtx & ConnectedContext<Out>): void;
  processRight(value: Right, ctx: RightCtx & ConnectedContext<Out>): void;
}

/** Two streams that one operator reads, each through a method of its own. */
export class ConnectedStreams<
  Left,
  Right,
  LeftCtx extends Context = Context,
  RightCtx extends Context = Context,
> {
  readonly #left: DataStream<Left, LeftCtx>;
  readonly #right: DataStream<Right, RightCtx>;

  /** @internal */
  constructor(left: DataStream<Left, LeftCtx>, right: DataStream<Right, RightCtx>) {
    this.#left = left;
    this.#right = right;
  }

  process<Out>(fn: ConnectedFunction<Left, Right, Out, LeftCtx, RightCtx>): DataStream<Out> {
    const left = this.#left;
    const right = this.#right;
    const sides = [left, right].map((stream) => stream.inputsIn(left.graph));
    const broadcastSide = [Side.Right, Side.Left].find((side) => isBroadcast(sides[side]));
    const definition = connectedOperator(fn, { keyOfs: [left.keyOf, right.keyOf], broadcastSide });
    const readsFirst =
      broadcastSide !== undefined && endsForSure(sides[broadcastSide]) ? broadcastSide : undefined;
    const inputs = left.inputsWith(right as DataStream<unknown>);
    return left.plain.transform({ ...definition, readsFirst }, inputs);
  }
}

const isBroadcast = (inputs: readonly Input[]): boolean =>
  inputs.every(({ strategy }) => strategy?.broadcasts);

function endsForSure(inputs: readonly Input[]): boolean {
  const bounded = isBounded(inputs);
  if (bounded !== undefined) return bounded;
  throw new PlanError(
    'The broadcast side of connect has a source that does not say whether it ends. Give the source ' +
      '{ bounded: true } to have it read whole before the main side, or { bounded: false } to have ' +
      'both read as they come.',
  );
}
