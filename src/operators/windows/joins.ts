import { isThenable } from '../../core/promises.js';
import { specialise } from '../../core/specialise.js';
import type { KeyOf } from '../keyed.js';
import type { OperatorDefinition } from '../operator.js';
import type { UserContext } from '../user-context.js';
import { CheckedFunction } from '../user-function.js';
import { type Aggregator, appended, type Folder, joinLists } from './aggregators.js';
import { type Windowing, windowOperator } from './window-operator.js';

/** The records of one key and window, from both inputs. */
interface Groups {
  lefts: unknown[];
  rights: unknown[];
}

type Call = (left: unknown, right: unknown, ctx: UserContext) => unknown;
type Kernel = (fn: CheckedFunction, isPromise: typeof isThenable) => Aggregator<Groups>['handOver'];

const leftFolder: Folder<Groups> = {
  first: (record) => ({ lefts: [record], rights: [] }),
  add(groups, record) {
    groups.lefts = appended(groups.lefts, record);
    return groups;
  },
};

const rightFolder: Folder<Groups> = {
  first: (record) => ({ lefts: [], rights: [record] }),
  add(groups, record) {
    groups.rights = appended(groups.rights, record);
    return groups;
  },
};

const joinKernel: Kernel = ({ call, refusePromise }, isPromise) => {
  return ({ lefts, rights }, ctx, copy) => {
    for (let l = 0; l < lefts.length; l++) {
      for (let r = 0; r < rights.length; r++) {
        // The function may change a record, so it gets the original only for its last pair.
        const left = r + 1 < rights.length ? copy(lefts[l]) : lefts[l];
        const right = l + 1 < lefts.length ? copy(rights[r]) : rights[r];
        const result = (call as Call)(left, right, ctx);
        if (typeof result === 'object' && isPromise(result)) refusePromise(result);
        ctx.emit(result);
      }
    }
  };
};

const coGroupKernel: Kernel = ({ call, refusePromise }, isPromise) => {
  return ({ lefts, rights }, ctx) => {
    const result = (call as Call)(lefts, rights, ctx);
    if (isPromise(result)) refusePromise(result);
  };
};

const KINDS = {
  join: { name: 'Window Join', kernel: joinKernel },
  coGroup: { name: 'CoGroup', kernel: coGroupKernel },
};

export type JoinKind = keyof typeof KINDS;

export function joinOperator(
  kind: JoinKind,
  windowing: Windowing,
  [leftKeyOf, rightKeyOf]: readonly [KeyOf, KeyOf],
  userFunction: unknown,
): OperatorDefinition {
  const { name, kernel } = KINDS[kind];
  const fn = new CheckedFunction(kind, userFunction);
  const aggregator: Aggregator<Groups> = {
    ...leftFolder,
    merge: (a, b) => ({
      lefts: joinLists(a.lefts, b.lefts),
      rights: joinLists(a.rights, b.rights),
    }),
    handOver: specialise(kernel)(fn, isThenable),
    combines: false,
    fn,
  };
  const inputs = [
    { ...leftFolder, keyOf: leftKeyOf },
    { ...rightFolder, keyOf: rightKeyOf },
  ];
  return windowOperator(name, windowing, inputs, aggregator);
}
