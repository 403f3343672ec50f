import { Time } from '../../core/flow.js';
import { specialise } from '../../core/specialise.js';
import type { Host, OperatorDefinition } from '../operator.js';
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
  { context, flow: { time }, copy }: Host,
  { finish, handsOver }: Aggregator,
  keyless: boolean,
): Fire {
  function wrap(value: unknown): unknown {
    const { currentKey, currentWindow: bounds } = context;
    const key = typeof currentKey === 'object' ? copy(currentKey) : currentKey;
    if (bounds === undefined) return keyless ? { value } : { key, value };
    const { start, end } = bounds;
    return keyless ? { value, start, end } : { key, value, start, end };
  }
  return (key, acc, bounds, stays) => {
    context.currentKey = key;
    context.currentWindow = bounds;
    context.kept.includesOutput = stays && !handsOver;
    // The next record may share the current one's timestamp, which is then not sent again.
    const current = time[Time.Timestamp];
    if (bounds !== undefined) time[Time.Timestamp] = bounds.end - 1;
    finish(stays && handsOver ? copy(acc) : acc, context, wrap, copy);
    time[Time.Timestamp] = current;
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
    bursts: true,
    time: window.kind === 'aligned' || window.kind === 'session' ? 'needs' : undefined,
    tags: lateness.policy.tags,
    subtasks: keyless ? 'one' : undefined,
    create(host) {
      const { context } = host;
      const lifecycle = aggregator.lifecycle?.(host);
      const fire = specialise(fireKernel)(host, aggregator, keyless);
      const engine = createEngine(windowing, { host, inputs, aggregator, fire });
      context.keep(`${window.kind} windows`, engine.state);
      return {
        ...lifecycle,
        push: engine.pushes[0],
        pushRight: engine.pushes[1],
        onWatermark: engine.onWatermark,
        end() {
          host.flow.time[Time.Timestamp] = NaN;
          engine.end?.();
          context.currentWindow = undefined;
          return lifecycle?.end?.();
        },
      };
    },
  };
}
