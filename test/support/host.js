import { createHost } from '#internal/operators/host.js';

/** The values of the const enum, which the build leaves out. */
export const Signal = { Watermark: 0, ChunkStart: 1, ChunkEnd: 2, Idle: 3, Barrier: 4 };

/** For code that a test drives by hand. It notes a hold, and can never wait inside a call. */
export function handFlow(overrides) {
  const flow = {
    attention: new Int32Array(4),
    held: false,
    turnMs: 2,
    get turnStartedAt() {
      return performance.now();
    },
    now: () => performance.now(),
    hold: () => void (flow.held = true),
    endTurn: () => flow.hold(),
    attend() {},
    waitInCall: () => false,
    wake() {},
    goOn: () => flow.wake(),
    ...overrides,
  };
  return flow;
}

/** A host for one subtask of an operator, with no task, threads or rings around it. */
export function handHost({ out, ...setup }) {
  return createHost({
    subtaskIndex: 0,
    parallelism: 1,
    channelCount: 1,
    flow: handFlow(),
    copy: structuredClone,
    counter: () => ({ add() {} }),
    signal: new AbortController().signal,
    fail: (error) => error,
    out: { signal() {}, isClosed: () => false, ...out },
    ...setup,
  });
}
