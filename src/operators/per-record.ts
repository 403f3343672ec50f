import type { Push } from '../core/flow.js';
import { isThenable } from '../core/promises.js';
import { specialise } from '../core/specialise.js';
import type { Host } from './host.js';
import type { OperatorDefinition } from './operator.js';
import type { UserContext } from './user-context.js';
import { CheckedFunction } from './user-function.js';

type Kernel = (
  host: Host,
  fn: CheckedFunction,
  ctx: UserContext,
  isPromise: typeof isThenable,
) => Push;

// A function that uses subtask state may keep a record that it passes on, which is then copied.

const mapKernel: Kernel = (host, { call, refusePromise }, ctx, isPromise) => {
  const { fail, copy } = host;
  const { push } = host.out;
  const { subtask } = host.state;
  return (value, time) => {
    try {
      if (host.time !== time) host.time = time;
      let result = call(value, ctx);
      if (typeof result === 'object') {
        if (isPromise(result)) refusePromise(result);
        if (subtask.isUsed) result = copy(result);
      }
      push(result, time);
    } catch (error) {
      throw fail(error);
    }
  };
};

const filterKernel: Kernel = (host, { call, refusePromise }, ctx, isPromise) => {
  const { fail, copy } = host;
  const { push } = host.out;
  const { subtask } = host.state;
  return (value, time) => {
    try {
      if (host.time !== time) host.time = time;
      const keep = call(value, ctx);
      if (typeof keep === 'object' && isPromise(keep)) refusePromise(keep);
      if (keep) push(typeof value === 'object' && subtask.isUsed ? copy(value) : value, time);
    } catch (error) {
      throw fail(error);
    }
  };
};

const processKernel: Kernel = (host, { call, refusePromise }, ctx, isPromise) => {
  const { burst, fail } = host;
  return (value, time) => {
    burst.running = true;
    burst.unwanted = false;
    try {
      if (host.time !== time) host.time = time;
      const result = call(value, ctx);
      if (typeof result === 'object' && isPromise(result)) refusePromise(result);
    } catch (error) {
      if (!burst.unwanted || error !== burst.ending) throw fail(error);
    }
    burst.running = false;
  };
};

/** Calls a function that emits through its context. */
export function processPush(host: Host, fn: CheckedFunction, ctx: UserContext): Push {
  return specialise(processKernel)(host, fn, ctx, specialise(isThenable));
}

function define(name: string, fn: CheckedFunction, kernel: Kernel): OperatorDefinition {
  return {
    name,
    ...fn.traits,
    create(host) {
      const { ctx, lifecycle } = fn.attach(host, kernel === processKernel);
      return { ...lifecycle, push: specialise(kernel)(host, fn, ctx, specialise(isThenable)) };
    },
  };
}

export function mapOperator(fn: unknown): OperatorDefinition {
  return define('Map', new CheckedFunction('map', fn), mapKernel);
}

export function filterOperator(fn: unknown): OperatorDefinition {
  return define('Filter', new CheckedFunction('filter', fn), filterKernel);
}

export function processOperator(fn: unknown): OperatorDefinition {
  const definition = define('Process', new CheckedFunction('process', fn), processKernel);
  return { ...definition, keepsOutput: true, bursts: 'freely' };
}

/** Passes records on as they are. */
export const relayOperator: OperatorDefinition = {
  name: 'Relay',
  create: ({ out }) => ({ push: out.push }),
};
