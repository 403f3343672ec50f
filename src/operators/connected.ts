import { PlanError, show } from '../core/errors.js';
import { type Push, Side } from '../core/flow.js';
import { specialise } from '../core/specialise.js';
import { type KeyOf, withKey } from './keyed.js';
import type { Host } from './host.js';
import type { OperatorDefinition } from './operator.js';
import { processPush } from './per-record.js';
import { BroadcastStates } from '../state/broadcast-states.js';
import { withTimers } from './time/timers.js';
import { CheckedFunction } from './user-function.js';

const METHODS = ['processLeft', 'processRight'] as const;

export interface Connection {
  /** By side; `undefined` for one that is not keyed. */
  readonly keyOfs: readonly (KeyOf | undefined)[];
  readonly broadcastSide: Side | undefined;
}

// An error fails the job, so nothing needs to be undone after one.
function writingKernel({ fail }: Host, states: BroadcastStates, push: Push): Push {
  return (value, time) => {
    try {
      states.startWriting();
    } catch (error) {
      throw fail(error);
    }
    push(value, time);
    states.writable = false;
  };
}

/** Gives each of two inputs to its own method of one rich function. */
export function connectedOperator(fn: unknown, connection: Connection): OperatorDefinition {
  const { keyOfs, broadcastSide } = connection;
  if (METHODS.some((name) => typeof (fn as Record<string, unknown>)?.[name] !== 'function')) {
    throw new PlanError(
      `After connect, process takes an object with processLeft() and processRight() methods, but got ${show(fn)}.`,
    );
  }
  const functions = METHODS.map((method) => new CheckedFunction(method, fn));
  const isKeyed = keyOfs.some((keyOf) => keyOf !== undefined);
  return {
    name: broadcastSide === undefined ? 'Co-Process' : 'Co-Process-Broadcast',
    ...functions[Side.Left].traits,
    keepsOutput: true,
    bursts: 'freely',
    create(host) {
      const { state } = host;
      const { ctx, lifecycle } = functions[Side.Left].attach(host, true);
      const [push, pushRight] = functions.map((method, side) => {
        let call = processPush(host, method, ctx);
        if (side === broadcastSide) {
          const states = new BroadcastStates(METHODS[side], host.subtaskIndex);
          state.broadcast = state.keep('broadcast state', states);
          call = specialise(writingKernel)(host, states, call);
        }
        return isKeyed ? withKey(host, keyOfs[side], call) : call;
      });
      const states = state.broadcast;
      // `beforeBarrier` also runs after `end`, so no sink commits what a change has led to.
      const checks = states && {
        flush: () => states.checkIfDue(),
        beforeBarrier: () => states.check(),
      };
      const operator = { ...lifecycle, ...checks, push, pushRight };
      return isKeyed ? withTimers(host, operator) : operator;
    },
  };
}
