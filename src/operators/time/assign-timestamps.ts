import { checkFunction, checkInteger, checkOptions } from '../../core/checks.js';
import { show } from '../../core/errors.js';
import { Signal } from '../../core/flow.js';
import { LONGEST_TIMER_MS } from '../../core/numbers.js';
import { refusePromise } from '../../core/promises.js';
import { specialise } from '../../core/specialise.js';
import type { Host } from '../host.js';
import type { Operator, OperatorDefinition } from '../operator.js';
import { IdleWatch } from './idle-watch.js';
import { Pacer } from './pacer.js';
import { savedWatermark, OWN_WATERMARK } from './saved-watermark.js';

export interface TimestampOptions {
  /**
   * How far a record may lie behind an earlier one. The watermark then follows every record.
   * Without it, windows close at the end of the input, which must be bounded.
   */
  readonly outOfOrdernessMs?: number;
  /** After this long without a record, a subtask no longer holds time back. */
  readonly idleMs?: number;
}

type TimeOf = (record: unknown) => unknown;

/** Fields, because a float in a closure's variable is boxed. */
interface Progress {
  watermark: number;
  /** Until `onMark`, which is called now and then, and for the first record after a silence. */
  recordsLeft: number;
}

function assignKernel(
  { ownTime, out, fail }: Host,
  timeOf: TimeOf,
  lagMs: number,
  progress: Progress,
  onMark: () => void,
  refuse: typeof badTimestamp,
): Operator['push'] {
  const { push } = out;
  return (record) => {
    try {
      const timestamp = timeOf(record) as number;
      if (!Number.isFinite(timestamp)) refuse(timestamp, record);
      if (--progress.recordsLeft < 0) onMark();
      ownTime.timestamp = timestamp;
      ownTime.watermark = progress.watermark;
      push(record, ownTime);
      if (timestamp - lagMs > progress.watermark) {
        progress.watermark = timestamp - lagMs;
        out.signal(Signal.Watermark, progress.watermark);
      }
    } catch (error) {
      throw fail(error);
    }
  };
}

function badTimestamp(timestamp: unknown, record: unknown): never {
  refusePromise(timestamp, 'The function given to assignTimestamps');
  throw new TypeError(
    `A timestamp must be a finite number of milliseconds, but is ${show(timestamp)} for the record ${show(record)}. ` +
      'Convert it with Number(), Date.parse() or getTime(), or filter such records out first.',
  );
}

function createAssigner(host: Host, timeOf: TimeOf, options: TimestampOptions): Operator {
  const { out } = host;
  const { outOfOrdernessMs = Infinity, idleMs } = options;
  const progress: Progress = { watermark: -Infinity, recordsLeft: 0 };
  const pacer = new Pacer(host);
  const idle = idleMs === undefined ? undefined : new IdleWatch(host, idleMs);
  let leftAtCheck = 0;

  function onMark(): void {
    progress.recordsLeft = Pacer.RECORDS_PER_MARK;
    idle?.noteRecord();
    pacer.mark(progress.watermark);
  }

  host.state.keep(OWN_WATERMARK, savedWatermark(progress, host));

  return {
    push: specialise(assignKernel)(
      host,
      timeOf,
      outOfOrdernessMs + 1,
      progress,
      onMark,
      badTimestamp,
    ),
    signal(kind, value) {
      if (kind !== Signal.Watermark && kind !== Signal.Idle) out.signal(kind, value);
    },
    open() {
      idle?.start();
      if (progress.watermark > -Infinity) out.signal(Signal.Watermark, progress.watermark);
    },
    flush: () => host.pace?.publish(idle?.isIdle ? Infinity : progress.watermark),
    resume() {
      if (progress.recordsLeft !== leftAtCheck || pacer.isHolding) idle?.noteRecord();
      if (idle?.check()) progress.recordsLeft = 0;
      leftAtCheck = progress.recordsLeft;
    },
    takesInput: () => pacer.mayGoOn(),
    close() {
      idle?.stop();
      pacer.stop();
    },
  };
}

export function timestampOperator(timeOf: TimeOf, options: TimestampOptions): OperatorDefinition {
  checkFunction("assignTimestamps's first argument", timeOf);
  checkOptions('assignTimestamps', options, ['outOfOrdernessMs', 'idleMs']);
  const { outOfOrdernessMs, idleMs } = options;
  if (outOfOrdernessMs !== undefined) checkInteger('outOfOrdernessMs', outOfOrdernessMs, 0);
  if (idleMs !== undefined) checkInteger('idleMs', idleMs, 1, LONGEST_TIMER_MS);
  return {
    name: 'Timestamps/Watermarks',
    followsInput: true,
    timestamps: outOfOrdernessMs === undefined ? 'until-end' : 'with-watermarks',
    create: (host) => createAssigner(host, timeOf, options),
  };
}
