// A task between arrays: no thread, ring or clock has a part in these.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import '#internal/index.js';
import { Environment } from '#internal/api/environment.js';
import { NO_TIME } from '#internal/core/flow.js';
import { Graph } from '#internal/graph/graph.js';
import { planGraph } from '#internal/graph/plan.js';
import { Task } from '#internal/task/task.js';
import { handFlow, Signal } from '../support/host.js';

/** Runs `fn` after a keyBy. `input` holds records, and `{ barrier }` where a checkpoint is due. */
function taskOver(fn, input, restored = new Map()) {
  const graph = new Graph();
  const keyed = new Environment(graph).fromElements('').keyBy((word) => word);
  keyed.process(fn).rebalance().print();
  const [head] = planGraph(graph, 1).chains[1].nodes;
  const [output, saved, failures] = [[], [], []];
  const control = handFlow({
    beginTurn: () => (control.held = false),
    mayRead: () => true,
    fail: (error, operator) => (failures.push(`${operator}: ${error.message}`), error),
    paceOf() {},
    sharedOf() {},
    checkpoints: {
      resumedFrom: 0,
      restored,
      save: (operators, id) => saved.push({ id, operators }),
    },
  });
  const room = { left: Infinity };
  const task = new Task(head, graph.classes, {
    subtaskIndex: 0,
    channelCount: 1,
    control,
    openInput: ({ push }) => ({
      poll: () => (push(input.shift(), NO_TIME), 1),
      hasInput: () => input.length > 0,
      get done() {
        return input.length === 0;
      },
      get barrier() {
        return input[0]?.barrier;
      },
      passBarrier: () => input.shift(),
      close() {},
    }),
    openOutput: () => ({
      push: (record) => output.push(record),
      signal: (kind, id) => kind === Signal.Barrier && output.push({ barrier: id }),
      isClosed: () => false,
      hasRoom: () => output.length < room.left,
      flush: () => true,
      end: () => output.push('end'),
      close() {},
    }),
  });
  const turns = task.run();
  /** Gives what the task waits for, or nothing once it is done. */
  function runUntilWaiting() {
    for (const wait of { [Symbol.iterator]: () => ({ next: () => turns.next() }) }) {
      if (!wait.isOver()) return wait;
    }
    return undefined;
  }
  return { output, saved, failures, room, runUntilWaiting };
}

function count(word, ctx) {
  const seen = ctx.valueState('seen');
  seen.set((seen.get() ?? 0) + 1);
  ctx.emit(`${word}${seen.get()}`);
}

test('a task passes a barrier on, and saves just what came before it', () => {
  const first = taskOver(count, ['a', 'b', 'a', { barrier: 7 }, 'a']);
  first.runUntilWaiting();
  assert.deepEqual(first.output, ['a1', 'b1', 'a2', { barrier: 7 }, 'a3', 'end']);
  assert.deepEqual(
    first.saved.map(({ id }) => id),
    [7, undefined],
  );

  const shares = [...first.saved[0].operators].map(([id, saved]) => [
    id,
    { ...saved, parallelism: 1 },
  ]);
  const second = taskOver(count, ['a', 'b'], new Map(shares));
  second.runUntilWaiting();
  assert.deepEqual(second.output, ['a3', 'b2', 'end']);
});

test('a task yields while an output is full, and reads nothing meanwhile', () => {
  const input = ['a', 'a', 'a'];
  const { output, room, runUntilWaiting } = taskOver(count, input);
  room.left = 2;
  const wait = runUntilWaiting();
  assert.deepEqual([output, input], [['a1', 'a2'], ['a']]);
  room.left = Infinity;
  assert.equal(wait.isOver(), true);
  assert.equal(runUntilWaiting(), undefined);
  assert.deepEqual(output, ['a1', 'a2', 'a3', 'end']);
});

test('a task that fails closes its operators, and does not end its output', (t) => {
  const close = t.mock.fn();
  const run = taskOver({ process: () => assert.fail('broken'), close }, ['a']);
  run.runUntilWaiting();
  assert.deepEqual(
    [run.failures[0], run.output, close.mock.callCount()],
    ['Process: broken', [], 1],
  );
});
