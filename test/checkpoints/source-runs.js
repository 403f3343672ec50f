import { setImmediate } from 'node:timers/promises';
import { handHost } from '../support/host.js';

/**
 * Runs the subtasks of a source on this thread, in a seeded order, through up to `checkpoints`
 * barriers, and then drops it as a crash would. Gives what each subtask pushed before the last.
 */
export async function runSource(definition, settings) {
  const { random, from, checkpoints = Infinity, pollsApart = 8, ...setup } = settings;
  const { parallelism = 1, ordered = false } = setup;
  const coordinator = await definition.coordinate({
    ...setup,
    parallelism,
    checkpointing: true,
    restored: structuredClone(from?.saved),
  });
  const subtasks = [];
  for (let index = 0; index < parallelism; index++) {
    subtasks.push(await openSubtask(definition, coordinator, index, parallelism, from));
  }
  const poll = async ({ source }) => {
    if (!source.done && source.poll(random.integer(1, 150)) === 0) await setImmediate();
  };
  try {
    for (let taken = 1; ; taken++) {
      for (let left = random.integer(0, pollsApart); left > 0; left--) {
        await poll(random.pick(subtasks));
      }
      const cuts = [];
      for (const [index, subtask] of subtasks.entries()) {
        while (subtask.source.owesRecords) await poll(subtask);
        cuts[index] = await cut(subtask);
        // One that is past the barrier goes on while others have yet to reach it.
        for (let left = ordered ? 0 : random.integer(0, 3); left > 0; left--) {
          await poll(random.pick(subtasks));
        }
      }
      const saved = structuredClone(await coordinator.save(cuts.map(({ note }) => note)));
      const done = cuts.every((at) => at.done);
      if (!done && taken < checkpoints) continue;
      const pushed = subtasks.map(({ entries }, index) => entries.slice(0, cuts[index].count));
      return {
        saved,
        done,
        states: cuts.map(({ state }) => state),
        bySubtask: pushed.map((entries) => entries.map(({ record }) => record)),
        inChunkOrder: pushed
          .flat()
          .sort((a, b) => a.chunk - b.chunk)
          .map(({ record }) => record),
      };
    }
  } finally {
    for (const { source } of subtasks) await source.close?.();
  }
}

/** Crashes and resumes until the source is done. `vary` gives each run's own settings. */
export async function runToEnd(define, random, vary = () => ({})) {
  const runs = [];
  while (!runs.at(-1)?.done) {
    const checkpoints = random.integer(1, 3);
    runs.push(await runSource(define(), { random, checkpoints, from: runs.at(-1), ...vary() }));
  }
  return runs;
}

async function cut({ source, host, entries }) {
  await source.settlePosition?.();
  if (source.owesRecords) source.poll(1);
  await setImmediate();
  return structuredClone({
    note: source.note(),
    state: host.state.parts.get('subtask state')?.save(),
    count: entries.length,
    done: source.done,
  });
}

async function openSubtask(definition, { shared }, subtaskIndex, parallelism, from) {
  const entries = [];
  let chunk = 0;
  const push = (record) => entries.push({ chunk, record });
  const sides = new Map([['bad', push]]);
  const out = { push, sides, signal: (_kind, value) => (chunk = value) };
  const host = handHost({ subtaskIndex, parallelism, shared, out });
  const source = definition.create(host);
  if (from) host.state.parts.get('subtask state')?.restore(structuredClone(from.states));
  await source.open?.();
  return { source, host, entries };
}
