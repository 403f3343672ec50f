import { PlanError, show } from '../../core/errors.js';
import type { PlanNode } from '../../graph/plan.js';
import { OWN_WATERMARK, INPUT_WATERMARK } from '../../operators/time/saved-watermark.js';
import { subtaskOfGroup } from '../../partitioning/key-groups.js';
import type { RestoredOperator } from '../../state/sections.js';
import type { Checkpoint, SavedOperator } from './format.js';

/** The job that is about to run, in the terms in which a checkpoint describes one. */
export interface JobIdentity extends Pick<Checkpoint, 'params' | 'classes'> {
  readonly operators: ReadonlyMap<PlanNode, string>;
  /** If the job sets one. */
  readonly maxParallelism: number | undefined;
}

/**
 * Finds the owner of each saved operator and gives it that operator's number of key groups, or refuses a
 * checkpoint that does not fit the job.
 */
export function matchCheckpoint(
  checkpoint: Checkpoint,
  job: JobIdentity,
  folder: string,
): Map<PlanNode, SavedOperator> {
  const refuse = (reason: string, fix: string): never => {
    throw new PlanError(
      `The job cannot resume from the checkpoint in ${folder}: ${reason}. ${fix}, or delete that folder to start afresh.`,
    );
  };
  const names = new Set([...checkpoint.params.keys(), ...job.params.keys()]);
  const changed = [...names].filter((name) => checkpoint.params.get(name) !== job.params.get(name));
  if (changed.length > 0)
    refuse(`its params have changed (${changed.join(', ')})`, 'Pass the same params');
  if (checkpoint.classes.some((name, index) => name !== job.classes[index])) {
    refuse(
      `it was saved with the classes ${checkpoint.classes.join(', ')}`,
      'Register those first, in that order',
    );
  }

  const owners = new Map([...job.operators].map(([node, identity]) => [identity, node]));
  const matched = new Map<PlanNode, SavedOperator>();
  for (const operator of checkpoint.operators) {
    const owner = owners.get(operator.identity);
    if (owner?.node.definition.name === operator.type) {
      const groups = operator.maxParallelism;
      const isKeyed = operator.sections.some(({ kind }) => kind === 'keyed');
      const saved = `${owner.name} was saved with a maxParallelism of ${groups}`;
      if (owner.parallelism > groups) {
        if (isKeyed)
          refuse(
            `${saved}, and now has parallelism ${owner.parallelism}`,
            `Give it a parallelism of at most ${groups}`,
          );
      } else if (job.maxParallelism === undefined) {
        owner.maxParallelism = groups;
      } else if (isKeyed && job.maxParallelism !== groups) {
        refuse(
          `${saved}, and now has ${job.maxParallelism}`,
          `Call env.setMaxParallelism(${groups})`,
        );
      }
      const layout = owner.node.role === 'source' ? undefined : owner.node.definition.stateLayout;
      if (operator.stateLayout !== undefined && operator.stateLayout !== layout) {
        refuse(
          `${owner.name} was saved with ${operator.stateLayout}, and now has ${layout}`,
          'Change it back',
        );
      }
      matched.set(owner, operator);
    } else if (holdsState(operator)) {
      const uid = /^uid:(.*)#0$/s.exec(operator.identity)?.[1];
      refuse(
        `the state of ${operator.name}${uid === undefined ? '' : ` (uid ${show(uid)})`} has no owner in the job as it is now`,
        'Undo the edit (state follows an operator through edits only if it has the same uid() in both runs)',
      );
    }
  }
  return matched;
}

function holdsState({ coordinator, sections }: SavedOperator): boolean {
  return (
    coordinator !== undefined ||
    sections.some(({ part }) => part !== INPUT_WATERMARK && part !== OWN_WATERMARK)
  );
}

/** What falls to one subtask of an operator's owner. */
export function shareOf(
  { sections, finished, untouched = false }: SavedOperator,
  owner: PlanNode,
  index: number,
): RestoredOperator {
  const { parallelism, maxParallelism } = owner;
  return {
    sections: sections.filter(
      (section) =>
        section.kind === 'subtask' ||
        subtaskOfGroup(section.owner, parallelism, maxParallelism) === index,
    ),
    parallelism: finished.length,
    untouched,
    finished: finished.length === parallelism ? finished[index] : finished.every(Boolean),
  };
}
