import { PlanError, show } from '../../core/errors.js';
import { Time } from '../../core/flow.js';
import { isOutputTag, type OutputTag } from '../../core/output-tag.js';
import type { Host } from '../operator.js';

/** What becomes of a record that comes after its time. By default it fails the job. */
export type Late<T = unknown> = 'fail' | 'drop' | OutputTag<T>;

export interface LatePolicy {
  /** For `OperatorDefinition.tags`. */
  readonly tags: readonly OutputTag[];
  /** `watermark` is the one that the current record was judged by. */
  handle(host: Host, record: unknown, watermark: number): void;
}

export function latePolicy(who: string, late: unknown = 'fail'): LatePolicy {
  if (isOutputTag(late)) {
    return { tags: [late], handle: ({ context }, record) => context.emitTo(late, record) };
  }
  if (late === 'drop') {
    return { tags: [], handle: ({ context }) => context.counter('lateRecords').add() };
  }
  if (late === 'fail') return { tags: [], handle: refuse };
  throw new PlanError(
    `${who}'s option late must be 'fail', 'drop' or an output tag, but is ${show(late)}.`,
  );
}

function refuse({ flow }: Host, record: unknown, watermark: number): never {
  const timestamp = flow.time[Time.Timestamp];
  throw new RangeError(
    `The record ${show(record)} is late: its timestamp, ${timestamp}, is ${watermark - timestamp} ms behind the ` +
      `watermark, ${watermark}. Raise outOfOrdernessMs by more than that, or set the option late to 'drop' or to an output tag.`,
  );
}
