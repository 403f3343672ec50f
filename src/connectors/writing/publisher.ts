import type { Coordinator, CoordinatorSetup } from '../../operators/operator.js';

export interface TargetSetup extends CoordinatorSetup {
  readonly extension: string;
  /** What an output with no records holds. */
  readonly emptyOutput: () => Promise<Uint8Array>;
}

/** Turns staged files into output. A run may be killed between any two of its steps. */
export type Publisher = Pick<Coordinator, 'save' | 'checkpointed' | 'prepare' | 'commit'>;
