import { show } from '../../core/errors.js';
import { type Push, type Time } from '../../core/flow.js';
import type { Key } from '../../core/key.js';
import type { WindowBounds } from '../context.js';
import type { KeyOf } from '../keyed.js';
import type { Host } from '../host.js';
import type { LatePolicy, OnLate } from '../time/late.js';
import type { Aggregator, Folder } from './aggregators.js';

/** One input of a window operator. A join has two. */
export interface WindowInput extends Folder {
  readonly keyOf: KeyOf;
}

export interface Lateness {
  readonly allowedMs: number;
  readonly policy: LatePolicy;
}

/**
 * Emits one key's results for one window. `stays` says that the accumulator will be used again.
 * They have the time in `host.ownTime`, whose timestamp this sets if there are `bounds`.
 */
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
  readonly onLate: OnLate;
}

/** Keeps the open windows of one subtask, and decides when they fire. */
export interface Engine {
  /** One for each input. */
  readonly pushes: readonly Push[];
  onWatermark?(watermark: number): void;
  end?(): void;
}

/** Throws if the record has no timestamp that a window can hold. */
export function checkedTimestamp(record: unknown, { timestamp }: Time): number {
  if (Number.isFinite(timestamp)) return timestamp;
  throw new TypeError(
    `A time window needs a timestamp, but the record ${show(record)} has none. The results of ` +
      'countWindow and untilEnd() have none: call assignTimestamps after them.',
  );
}
