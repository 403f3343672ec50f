import type { Output, Push } from '../core/flow.js';
import { specialise } from '../core/specialise.js';
import type { MayShare } from '../records/copier.js';

export interface Branch {
  readonly output: Output;
  readonly tag?: string;
  /** It neither changes nor keeps what is pushed to it. */
  readonly onlyReads: boolean;
  /** It needs a copy even from a sender that is not known to keep its output. */
  readonly keepsInput?: boolean;
}

export interface NodeOutput extends Output {
  /** By tag name. */
  readonly sides?: ReadonlyMap<string, Push>;
}

type Copy = (value: unknown) => unknown;
type NewCopier = (mayShare: MayShare) => Copy;

function copying(copy: Copy, push: Push): Push {
  return (value) => push(typeof value === 'object' ? copy(value) : value);
}

function both(first: Push, second: Push): Push {
  return (value) => {
    first(value);
    second(value);
  };
}

/**
 * Joins the branches after one node, copying records so that no branch sees another's changes.
 * If the node keeps what it pushes, it counts as one more branch.
 */
function joinBranches(
  branches: readonly Branch[],
  keepsOutput: boolean,
  newCopier: NewCopier,
  mayShare: MayShare,
): Push {
  const readers = branches.filter((branch) => branch.onlyReads);
  const owners = branches.filter((branch) => !branch.onlyReads);
  const pushes = [
    ...readers.map(({ output }) => output.push),
    ...owners.map(({ output: { push }, keepsInput }, index) => {
      const isLast = index === owners.length - 1;
      if (isLast && !keepsOutput && !keepsInput) return push;
      return specialise(copying)(newCopier(isLast ? mayShare : () => false), push);
    }),
  ];
  return pushes.length === 0 ? () => {} : pushes.reduce((a, b) => specialise(both)(a, b));
}

/** Records go to the branches with their tag; signals go to all. */
export function nodeOutput(
  branches: readonly Branch[],
  keepsOutput: boolean,
  newCopier: NewCopier,
  isKept: (part: object) => boolean,
): NodeOutput {
  /** For each object that could not be copied, the output that got it. */
  const sharedWith = new WeakMap<object, string | undefined>();
  const join = (tag: string | undefined): Push =>
    joinBranches(
      branches.filter((branch) => branch.tag === tag),
      keepsOutput || tag !== undefined,
      newCopier,
      (part) => {
        if (!sharedWith.has(part)) sharedWith.set(part, tag);
        return sharedWith.get(part) === tag && !isKept(part);
      },
    );
  const tags = new Set(branches.flatMap(({ tag }) => tag ?? []));
  return {
    push: join(undefined),
    sides: new Map([...tags].map((tag) => [tag, join(tag)])),
    signal(kind, value) {
      for (let i = 0; i < branches.length; i++) branches[i].output.signal(kind, value);
    },
    isClosed: () => branches.length > 0 && branches.every(({ output }) => output.isClosed()),
  };
}
