import { PlanError } from '../core/errors.js';

/** The refusal to resume a source whose input is not what the checkpoint was taken on. */
export function cannotResume(reason: string): PlanError {
  return new PlanError(
    `The job cannot resume from its checkpoint: ${reason}. ` +
      'Put that back as it was, or delete the checkpoint folder to start again.',
  );
}

/** `what` describes a source's input, as in `generate(100)`. */
export function checkUnchanged(saved: { readonly what: string } | undefined, what: string): void {
  if (saved !== undefined && saved.what !== what) {
    throw cannotResume(`a source was ${saved.what}, and is now ${what}`);
  }
}

export function cannotReplay(source: string, remedy: string): PlanError {
  return new PlanError(
    `${source} cannot be replayed, so the job could not resume from a checkpoint. ` +
      `${remedy}, or run without checkpoints.`,
  );
}
