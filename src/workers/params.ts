import { messageOf, PlanError } from '../core/errors.js';
import { describePart, type Place } from '../records/place.js';
import { fromPortable, nativeClone, type Repair, toPortable } from '../records/portable.js';

/** Params as they travel to a thread. They must go in one message, as the repairs point into them. */
export interface SentParams {
  readonly params: unknown;
  readonly paramRepairs?: Repair[];
}

/** Copies params by the rules for records, except that what Node can share or clone goes too. */
export function sendParams(given: unknown = {}): SentParams {
  try {
    const [params, paramRepairs] = toPortable(given, 'params', { replace });
    return { params, paramRepairs };
  } catch (cause) {
    throw refusal(cause);
  }
}

/** For params that have come in a message, and so are this thread's own. */
export function receiveParams({ params, paramRepairs = [] }: SentParams): unknown {
  return fromPortable([params, paramRepairs]);
}

/** What a worker would receive, for a build on the calling thread. */
export function cloneParams({ params, paramRepairs }: SentParams): unknown {
  try {
    return receiveParams(structuredClone({ params, paramRepairs }));
  } catch (cause) {
    throw refusal(cause);
  }
}

function replace(part: unknown, place: Place): object {
  const clone = nativeClone(part);
  if (clone !== undefined) return clone;
  const fix =
    typeof part === 'object'
      ? 'Pass plain data, such as { ...instance } or url.href, and make the instance in the build ' +
        'function. Params arrive before env.registerClass is called, so it cannot help.'
      : "Pass plain data, and import functions in the job's module instead.";
  throw new TypeError(`${describePart(part, place)}. ${fix}`);
}

function refusal(cause: unknown): PlanError {
  const message = `The job's params cannot be sent to its threads: ${messageOf(cause)}`;
  return new PlanError(message, { cause });
}
