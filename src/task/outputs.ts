import type { Output, Push } from '../core/flow.js';
import { specialise } from '../core/specialise.js';
import type { OperatorOutput } from '../operators/host.js';
import type { ClassTable } from '../records/classes.js';
import { createCopier, type MayShare } from '../records/copier.js';

export interface Branch {
  readonly output: Output;
  readonly tag?: string;
  /** It neither changes nor keeps what is pushed to it. */
  readonly onlyReads: boolean;
  /** It needs a copy even from a sender that is not known to keep its output. */
  readonly keepsInput?: boolean;
}

function copyingKernel(copy: (value: unknown) => unknown, push: Push): Push {
  return (value, time) => push(typeof value === 'object' ? copy(value) : value, time);
}

/** Not a kernel: V8 would inline the branches into every operator before it, and compile them for each. */
function fork(pushes: readonly Push[]): Push {
  return (value, time) => {
    for (let i = 0; i < pushes.length; i++) pushes[i](value, time);
  };
}

/**
 * Joins the branches of one stream, copying records so that no branch sees another's changes. If the
 * sender keeps what it pushes, it counts as one more branch.
 */
function joinBranches(
  branches: readonly Branch[],
  keepsOutput: boolean,
  classes: ClassTable,
  mayShare: MayShare,
): Push {
  const readers = branches.filter((branch) => branch.onlyReads);
  const owners = branches.filter((branch) => !branch.onlyReads);
  const pushes = [
    ...readers.map(({ output }) => output.push),
    ...owners.map(({ output: { push }, keepsInput }, index) => {
      const isLast = index === owners.length - 1;
      if (isLast && !keepsOutput && !keepsInput) return push;
      return specialise(copyingKernel)(
        createCopier(classes, isLast ? mayShare : () => false),
        push,
      );
    }),
  ];
  return pushes.length === 1 ? pushes[0] : fork(pushes);
}

/** All that follows one operator. Records go to the branches with their tag; signals go to all. */
export function joinOutputs(
  branches: readonly Branch[],
  keepsOutput: boolean,
  classes: ClassTable,
  isInState: (object: object) => boolean,
): OperatorOutput {
  /** For each object that could not be copied, the tag of the stream that got it. */
  const sharedWith = new WeakMap<object, string | undefined>();
  const join = (tag: string | undefined): Push =>
    joinBranches(
      branches.filter((branch) => branch.tag === tag),
      keepsOutput || tag !== undefined,
      classes,
      (object) => {
        if (!sharedWith.has(object)) sharedWith.set(object, tag);
        return sharedWith.get(object) === tag && !isInState(object);
      },
    );
  const tags = new Set(branches.flatMap(({ tag }) => tag ?? []));
  return {
    push: join(undefined),
    sides: new Map([...tags].map((tag) => [tag, join(tag)])),
    signal:
      branches.length === 1
        ? branches[0].output.signal.bind(branches[0].output)
        : (kind, value) => {
            for (let i = 0; i < branches.length; i++) branches[i].output.signal(kind, value);
          },
    isClosed: () => branches.length > 0 && branches.every(({ output }) => output.isClosed()),
  };
}
