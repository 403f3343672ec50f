import { show } from '../../core/errors.js';
import { type Push, Time } from '../../core/flow.js';
import type { Key } from '../../core/key.js';
import type { WindowBounds } from '../context.js';
import type { KeyOf } from '../keyed.js';
import type { Host } from '../operator.js';
import type { KeyedPart } from '../saved-state.js';
import type { LatePolicy } from '../time/late.js';
import type { Aggregator, Folder } from './aggregators.js';

/** One input of a window operator. A join has two. */
export interface WindowInput extends Folder {
  readonly keyOf: KeyOf;
}

export interface Lateness {
  readonly allowedMs: number;
  readonly policy: LatePolicy;
}

/** Emits one key's results for one window. `stays` says that the accumulator will be used again. */
export type Fire = (
  key: Key,
  acc: unknown,
  bounds: WindowBounds | undefined,
  stays: boolean,
) => void;

export interface EngineSetup {
  readonly host: Host;
  readonly inputs: readonly WindowInput[];
  readonly aggregator: Aggregator;
  readonly fire: Fire;
}

/** Keeps the open windows of one subtask, and decides when they fire. */
export interface Engine {
  /** One for each input. */
  readonly pushes: readonly Push[];
  readonly state: KeyedPart;
  onWatermark?(watermark: number): void;
  end?(): void;
}

/** The current record's timestamp. Throws if it has none that a window can hold. */
export function checkedTimestamp({ flow }: Host, record: unknown): number {
  const timestamp = flow.time[Time.Timestamp];
  if (Number.isFinite(timestamp)) return timestamp;
  throw new TypeError(
    `A time window needs a timestamp, but the record ${show(record)} has none. The results of ` +
      'countWindow and untilEnd() have none: call assignTimestamps after them.',
  );
}
