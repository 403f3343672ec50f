import { checkFlag, checkInteger, checkOptions } from '../core/checks.js';
import { Attention, type Signal } from '../core/flow.js';
import { LONGEST_TIMER_MS } from '../core/numbers.js';
import { type AsyncCall, AsyncCalls, type CallPolicy, type Request } from './async-calls.js';
import type { Host } from './host.js';
import type { Operator, OperatorDefinition } from './operator.js';
import { CheckedFunction, closingFirst } from './user-function.js';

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

/** Records whose results may leave in any order, and the signal that follows them all. */
interface Group {
  unfinished: number;
  readonly finished: Line<Call>;
  fence: { readonly kind: Signal; readonly value: number } | undefined;
  next: Group | undefined;
}

interface Call extends Request {
  readonly timestamp: number;
  readonly watermark: number;
  readonly group: Group;
  result: unknown;
  /** The next in its line: of those that have not started, and later of its group's finished. */
  next: Call | undefined;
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

function asyncMapper(host: Host, fn: AsyncCall, settings: Settings): Operator {
  const { flow, out, ownTime } = host;
  const { keys } = host.state;
  const { concurrency, ordered } = settings;
  const mostStarted = concurrency * LOOKAHEAD;
  const groups = new Line<Group>();
  const unstarted = new Line<Call>();
  /** Calls that have started and not left. */
  let started = 0;
  let fences = 0;
  /** Its readers have gone, so it is not resumed, and to hold the flow would starve other branches. */
  let unwanted = false;

  const calls = new AsyncCalls<Call>(host, fn, settings, (call, result) => {
    // The function may change the object again before its turn comes.
    call.result = host.copy(result);
    call.group.unfinished--;
    call.group.finished.add(call);
    flow.goOn();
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
        const call = group.finished.shift();
        started--;
        out.push(call.result, ownTime.set(call.timestamp, call.watermark));
        if (flow.attention[Attention.Attend] !== 0) flow.attend();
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
    push(input, { timestamp, watermark }) {
      const { key } = keys;
      // Calls overlap, so state that went by the operator's current key would be another record's.
      keys.select(undefined);
      if (unwanted) return;
      const group = ordered ? newGroup() : unfencedGroup();
      group.unfinished++;
      unstarted.add({
        input,
        key,
        timestamp,
        watermark,
        group,
        result: undefined,
        next: undefined,
      });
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
      emitFinished();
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
      const mapper = asyncMapper(host, fn.call as unknown as AsyncCall, settings);
      return closingFirst(host, mapper, fn.attach(host).lifecycle);
    },
  };
}
