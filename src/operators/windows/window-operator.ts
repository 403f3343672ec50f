import { specialise } from '../../core/specialise.js';
import { type Emit, emitter, type Host } from '../host.js';
import type { OperatorDefinition } from '../operator.js';
import type { UserContext } from '../user-context.js';
import type { Aggregator } from './aggregators.js';
import { alignedEngine } from './aligned.js';
import { countEngine, type CountWindow } from './count.js';
import type { Engine, EngineSetup, Fire, Lateness, WindowInput } from './engine.js';
import { sessionEngine } from './sessions.js';
import { untilEndEngine } from './until-end.js';
import type { Window } from './window.js';

/** How a stream is cut into windows. */
export interface Windowing {
  readonly window: Window | CountWindow;
  readonly lateness: Lateness;
  /** Folding before the edge cannot change the results. */
  readonly combinable: boolean;
  /** For `windowAll`: there is one subtask, and results carry no key. */
  readonly keyless?: boolean;
}

function fireKernel(
  host: Host,
  { result, isRecord, handOver }: Aggregator,
  keyless: boolean,
  emit: Emit,
  ctx: UserContext | undefined,
): Fire {
  const { state, ownTime, copy } = host;
  return (key, acc, bounds, stays) => {
    if (bounds !== undefined) ownTime.timestamp = bounds.end - 1;
    if (host.time !== ownTime) host.time = ownTime;
    if (handOver !== undefined) {
      state.keys.select(key);
      host.window = bounds;
      return handOver(stays ? copy(acc) : acc, ctx!, copy);
    }
    state.holdsOutput = stays;
    const value = result === undefined ? acc : result(acc);
    if (isRecord) return emit(value);
    const ownKey = typeof key === 'object' ? copy(key) : key;
    if (bounds === undefined) return emit(keyless ? { value } : { key: ownKey, value });
    const { start, end } = bounds;
    emit(keyless ? { value, start, end } : { key: ownKey, value, start, end });
  };
}

function createEngine({ window, lateness }: Windowing, setup: EngineSetup): Engine {
  switch (window.kind) {
    case 'aligned':
      return alignedEngine(setup, window, lateness);
    case 'session':
      return sessionEngine(setup, window, lateness);
    case 'count':
      return countEngine(setup, window);
    case 'untilEnd':
      return untilEndEngine(setup);
  }
}

/** Checkpoints hold this text, so it must stay the same in later releases. */
function describeWindow(window: Windowing['window']): string {
  switch (window.kind) {
    case 'aligned':
      return `windows of ${window.sizeMs} ms every ${window.slideMs} ms from ${window.offsetMs}`;
    case 'session':
      return `sessions with a gap of ${window.gapMs} ms`;
    case 'count':
      return `windows of ${window.size} records every ${window.slide}`;
    case 'untilEnd':
      return 'one window until the end';
  }
}

export function windowOperator(
  name: string,
  windowing: Windowing,
  inputs: readonly WindowInput[],
  aggregator: Aggregator,
): OperatorDefinition {
  const { window, lateness, keyless = false } = windowing;
  return {
    name,
    stateLayout: describeWindow(window),
    keepsInput: true,
    keepsOutput: !aggregator.onlyReads,
    bursts: aggregator.handOver ? 'freely' : 'from-state',
    time: window.kind === 'aligned' || window.kind === 'session' ? 'needs' : undefined,
    tags: lateness.policy.tags,
    subtasks: keyless ? 'one' : undefined,
    create(host) {
      const { ctx, lifecycle } =
        aggregator.fn?.attach(host, aggregator.handOver !== undefined) ?? {};
      const emit = aggregator.handOver ? ctx!.emit : emitter(host);
      const fire = specialise(fireKernel)(host, aggregator, keyless, emit, ctx);
      const onLate = lateness.policy.handlerFor(host);
      const engine = createEngine(windowing, { host, inputs, aggregator, fire, onLate });
      return {
        ...lifecycle,
        push: engine.pushes[0],
        pushRight: engine.pushes[1],
        onWatermark(watermark, before) {
          host.ownTime.watermark = before;
          engine.onWatermark?.(watermark);
        },
        end() {
          host.ownTime.timestamp = NaN;
          engine.end?.();
          host.window = undefined;
          return lifecycle?.end?.();
        },
      };
    },
  };
}
