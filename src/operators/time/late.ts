import { PlanError, show } from '../../core/errors.js';
import type { Time } from '../../core/flow.js';
import { isOutputTag, type OutputTag } from '../../core/output-tag.js';
import type { Host } from '../host.js';
import { sideEmitter } from '../user-context.js';

/** What becomes of a record that comes after its time. By default it fails the job. */
export type Late<T = unknown> = 'fail' | 'drop' | OutputTag<T>;

/** `watermark` is the one that the record was judged by. */
export type OnLate = (record: unknown, time: Time, watermark: number) => void;

export interface LatePolicy {
  /** For `OperatorDefinition.tags`. */
  readonly tags: readonly OutputTag[];
  handlerFor(host: Host): OnLate;
}

export function latePolicy(who: string, late: unknown = 'fail'): LatePolicy {
  if (isOutputTag(late)) return { tags: [late], handlerFor: (host) => diverter(host, late) };
  if (late === 'drop') {
    return { tags: [], handlerFor: (host) => () => host.counter('lateRecords').add() };
  }
  if (late === 'fail') return { tags: [], handlerFor: () => refuse };
  throw new PlanError(
    `${who}'s option late must be 'fail', 'drop' or an output tag, but is ${show(late)}.`,
  );
}

function diverter(host: Host, tag: OutputTag): OnLate {
  const emitTo = sideEmitter(host);
  return (record, time) => {
    host.time = time;
    emitTo(tag, record);
  };
}

function refuse(record: unknown, { timestamp }: Time, watermark: number): never {
  throw new RangeError(
    `The record ${show(record)} is late: its timestamp, ${timestamp}, is ${watermark - timestamp} ms behind the ` +
      `watermark, ${watermark}. Raise outOfOrdernessMs by more than that, or set the option late to 'drop' or to an output tag.`,
  );
}
