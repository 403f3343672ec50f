import { checkFlag, checkInteger, checkOptions } from '../core/checks.js';
import { Attention, type Signal, Time } from '../core/flow.js';
import { type AsyncCall, AsyncCalls, type CallPolicy, type Request } from './async-calls.js';
import type { Host, Operator, OperatorDefinition } from './operator.js';
import { CheckedFunction } from './user-function.js';

export interface MapAsyncOptions {
  /** How many calls each subtask runs at once. 1 by default. */
  readonly concurrency?: number;
  /** Whether results leave in the order of their records. True by default. */
  readonly ordered?: boolean;
  /** How long each attempt may take. No limit by default. */
  readonly timeoutMs?: number;
  /** How many more attempts a record gets after one that fails or times out. 0 by default. */
  readonly retries?: number;
}

interface Settings extends CallPolicy {
  readonly concurrency: number;
  readonly ordered: boolean;
}

/** Calls go on behind a slow one, until this many times `concurrency` are running or waiting to leave. */
const LOOKAHEAD = 4;
/** Signals with no records between them must not pile up behind a slow call either. */
const SPARE_FENCES = 1024;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Records whose results may leave in any order, and the signal that follows them all. */
interface Group {
  unfinished: number;
  readonly finished: Line<Task>;
  fence: { readonly kind: Signal; readonly value: number } | undefined;
  next: Group | undefined;
}

interface Task extends Request {
  readonly timestamp: number;
  readonly stamp: number;
  readonly group: Group;
  result: unknown;
  /** The next in its line: of those that have not started, and later of its group's finished. */
  next: Task | undefined;
}

/** A queue of items that carry their own link. */
class Line<T extends { next: T | undefined }> {
  first: T | undefined;
  last: T | undefined;

  add(item: T): T {
    if (this.last) this.last.next = item;
    else this.first = item;
    return (this.last = item);
  }

  shift(): T {
    const item = this.first!;
    this.first = item.next;
    if (!this.first) this.last = undefined;
    item.next = undefined;
    return item;
  }
}

function asyncMapper(host: Host, call: AsyncCall, settings: Settings): Operator {
  const { context, flow, out } = host;
  const { time } = flow;
  const { concurrency, ordered } = settings;
  const mostStarted = concurrency * LOOKAHEAD;
  const groups = new Line<Group>();
  const unstarted = new Line<Task>();
  /** Tasks that have started and not left. */
  let started = 0;
  let fences = 0;
  /** Its readers have gone, so it is not resumed, and to hold the flow would starve other branches. */
  let unwanted = false;

  const calls = new AsyncCalls<Task>(host, call, settings, (task, result) => {
    // The function may change the object again before its turn comes.
    task.result = host.copy(result);
    task.group.unfinished--;
    task.group.finished.add(task);
    flow.wake();
  });

  const hasRoom = (): boolean => calls.count < concurrency && started < mostStarted;
  const newGroup = (): Group =>
    groups.add({ unfinished: 0, finished: new Line(), fence: undefined, next: undefined });
  const unfencedGroup = (): Group => (groups.last && !groups.last.fence ? groups.last : newGroup());

  function startCalls(): void {
    while (unstarted.first && hasRoom()) {
      started++;
      calls.start(unstarted.shift());
    }
    if (hasRoom() && fences <= mostStarted + SPARE_FENCES) return;
    if (out.isClosed()) unwanted = true;
    else flow.hold();
  }

  function emitFinished(): void {
    for (let group = groups.first; group && !flow.held; group = groups.first) {
      if (group.finished.first) {
        const task = group.finished.shift();
        started--;
        time[Time.Timestamp] = task.timestamp;
        time[Time.Stamp] = task.stamp;
        out.push(task.result);
        if (flow.attention[Attention.Breathe] !== 0) flow.breathe();
        continue;
      }
      if (group.unfinished > 0) return;
      const { fence } = groups.shift();
      if (!fence) continue;
      fences--;
      out.signal(fence.kind, fence.value);
    }
  }

  return {
    push(input) {
      const key = context.currentKey;
      // Calls overlap, so state that went by the operator's current key would be another record's.
      context.currentKey = undefined;
      if (unwanted) return;
      const group = ordered ? newGroup() : unfencedGroup();
      group.unfinished++;
      const timestamp = time[Time.Timestamp];
      const stamp = time[Time.Stamp];
      unstarted.add({ input, key, timestamp, stamp, group, result: undefined, next: undefined });
      startCalls();
    },
    signal(kind, value) {
      if (unwanted) return;
      if (!groups.first) return out.signal(kind, value);
      unfencedGroup().fence = { kind, value };
      fences++;
      startCalls();
    },
    pending: () => groups.first !== undefined,
    resume() {
      if (!groups.first) return;
      // A slow step further down the chain is backpressure too.
      calls.excusing(emitFinished);
      startCalls();
    },
    close: () => calls.abortAll(),
  };
}

export function mapAsyncOperator(
  userFunction: unknown,
  options: MapAsyncOptions,
): OperatorDefinition {
  const fn = new CheckedFunction('mapAsync', userFunction);
  checkOptions('mapAsync', options, ['concurrency', 'ordered', 'timeoutMs', 'retries']);
  const { concurrency = 1, timeoutMs, retries = 0 } = options;
  checkInteger("mapAsync's concurrency", concurrency, 1);
  checkInteger("mapAsync's retries", retries, 0);
  if (timeoutMs !== undefined) checkInteger("mapAsync's timeoutMs", timeoutMs, 1, LONGEST_TIMER_MS);
  const ordered = checkFlag("mapAsync's ordered", options.ordered) ?? true;
  const settings = { concurrency, ordered, timeoutMs, retries };
  return {
    name: 'Map Async',
    waits: true,
    keepsInput: true,
    reorders: !ordered,
    create(host) {
      const lifecycle = fn.lifecycle(host);
      const mapper = asyncMapper(host, fn.call as unknown as AsyncCall, settings);
      const close = (): unknown => {
        mapper.close!();
        return lifecycle.close!();
      };
      return { ...lifecycle, ...mapper, close };
    },
  };
}
