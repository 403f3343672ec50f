import type { Push } from '../core/flow.js';
import { isThenable } from '../core/promises.js';
import { specialise } from '../core/specialise.js';
import type { Host, OperatorDefinition } from './operator.js';
import { CheckedFunction } from './user-function.js';

type Kernel = (host: Host, fn: CheckedFunction, isPromise: typeof isThenable) => Push;

const mapKernel: Kernel = (
  { context, out: { push }, fail, copy },
  { call, refusePromise },
  isPromise,
) => {
  return (value) => {
    try {
      let result = call(value, context);
      if (typeof result === 'object') {
        if (isPromise(result)) refusePromise(result);
        if (context.keepsRecords) result = copy(result);
      }
      push(result);
    } catch (error) {
      throw fail(error);
    }
  };
};

const filterKernel: Kernel = (host, { call, refusePromise }, isPromise) => {
  const { context, fail, copy } = host;
  const { push } = host.out;
  return (value) => {
    try {
      const keep = call(value, context);
      if (typeof keep === 'object' && isPromise(keep)) refusePromise(keep);
      if (keep) push(typeof value === 'object' && context.keepsRecords ? copy(value) : value);
    } catch (error) {
      throw fail(error);
    }
  };
};

const processKernel: Kernel = ({ context, fail, out }, { call, refusePromise }, isPromise) => {
  const { burst } = context;
  burst.output = out;
  return (value) => {
    burst.running = true;
    burst.unwanted = false;
    try {
      const result = call(value, context);
      if (typeof result === 'object' && isPromise(result)) refusePromise(result);
    } catch (error) {
      if (!burst.unwanted || error !== burst.ending) throw fail(error);
    }
    burst.running = false;
  };
};

/** Calls a function that emits through its context. */
export function processPush(host: Host, fn: CheckedFunction): Push {
  return specialise(processKernel)(host, fn, specialise(isThenable));
}

function define(name: string, fn: CheckedFunction, kernel: Kernel): OperatorDefinition {
  return {
    name,
    ...fn.traits,
    create: (host) => ({
      ...fn.lifecycle(host),
      push: specialise(kernel)(host, fn, specialise(isThenable)),
    }),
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
  return { ...definition, keepsOutput: true, bursts: true };
}

/** Passes records on as they are. */
export const relayOperator: OperatorDefinition = {
  name: 'Relay',
  create: ({ out }) => ({ push: out.push }),
};
