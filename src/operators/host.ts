import { Attention, type Flow, NO_TIME, type Output, OwnTime, type Push } from '../core/flow.js';
import { refusePromise } from '../core/promises.js';
import { specialise } from '../core/specialise.js';
import type { ClassTable } from '../records/classes.js';
import { OperatorState } from '../state/operator-state.js';
import type { TimeDomain, Timers } from '../state/types.js';
import { Burst } from './burst.js';
import type { Counter, WindowBounds } from './context.js';

export type Emit = (value: unknown) => void;

export interface OperatorOutput extends Output {
  /** By tag name, the side outputs that are read. */
  readonly sides?: ReadonlyMap<string, Push>;
}

/** Lets subtasks that assign timestamps for the same windows see how far the others have come. */
export interface Pace {
  publish(watermark: number): void;
  slowest(): number;
}

/** What a task gives each source, operator and sink that it runs. */
export interface HostSetup {
  readonly name: string;
  readonly subtaskIndex: number;
  readonly parallelism: number;
  readonly flow: Flow;
  /** How many channels feed the subtask. With one, the order of records does not depend on timing. */
  readonly channelCount: number;
  readonly out: OperatorOutput;
  readonly pace?: Pace | undefined;
  /** A deep copy, for a record that is kept while its sender goes on. */
  readonly copy: <T>(value: T) => T;
  readonly classes: ClassTable;
  /** Takes whole lines. The thread flushes it. */
  readonly stdout: { append(lines: string): void; write(bytes: Uint8Array): void };
  /** This operator's `Coordinator.shared`. */
  readonly shared: unknown;
  readonly counter: (name: string) => Counter;
  /** Aborted when the job is halted. */
  signal: AbortSignal;
  /** Fails the job, blaming this operator unless another is blamed already. Returns `error`, to throw. */
  readonly fail: (error: unknown) => unknown;
}

/** With that, what the operator notes for the user's `ctx` to read. */
export type Host = HostSetup & Scratchpad;

class Scratchpad {
  /** That of the current record, window or timer. What is emitted gets it. */
  time = NO_TIME;
  /** For an operator that gives its results a time of their own. */
  readonly ownTime = new OwnTime();
  /** How far event time has come. Only the task sets it. */
  watermark = -Infinity;
  window: WindowBounds | undefined = undefined;
  timeDomain: TimeDomain | undefined = undefined;
  /** Set by a keyed operator whose function has an `onTimer`. */
  timers: Record<TimeDomain, Timers> | undefined = undefined;
  readonly state: OperatorState;
  readonly burst: Burst;

  constructor({ subtaskIndex, parallelism, flow, out }: HostSetup) {
    this.state = new OperatorState(subtaskIndex, parallelism);
    this.burst = new Burst(flow, out);
  }
}

export function createHost(setup: HostSetup): Host {
  return Object.assign(new Scratchpad(setup), setup);
}

function emitKernel(host: Host, push: Push, checkObject: typeof refusePromise): Emit {
  const { burst } = host;
  const { attention } = host.flow;
  return (value) => {
    if (typeof value === 'object') checkObject(value, 'The argument of ctx.emit');
    if (burst.beforeEmit !== undefined) burst.beforeEmit();
    push(value, host.time);
    if (attention[Attention.Attend] !== 0) burst.attend();
  };
}

/** Pushes from a call that may do so any number of times, at the host's current time. */
export function emitter(host: Host, push = host.out.push): Emit {
  return specialise(emitKernel)(host, push, refusePromise);
}
