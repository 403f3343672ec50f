import { fileSource } from '#internal/connectors/reading/read-files.js';
import { handFlow, handHost } from '../support/host.js';

/**
 * Makes the subtasks of a file source on this thread, so that a test decides whose turn it is.
 * `push` and `signal` are also given the subtask's index. Other settings are the reader's options.
 */
export async function makeSubtasks(format, paths, settings = {}) {
  const { parallelism = 1, ordered, repeatable, push, signal, bad, ...options } = settings;
  const definition = fileSource(format, paths, options);
  const { shared } = await definition.coordinate({ parallelism, ordered, repeatable });
  const flow = handFlow();
  function create(_, subtaskIndex) {
    const out = {
      push: (record) => push?.(record, subtaskIndex),
      signal: (kind, value) => signal(kind, value, subtaskIndex),
      sides: new Map([[options.onBadRecord?.tagName, (record) => bad.push(record)]]),
    };
    return definition.create(handHost({ shared, flow, subtaskIndex, parallelism, out }));
  }
  const sources = Array.from({ length: parallelism }, create);
  return { flow, sources };
}

export async function drain(sources, random = () => 0) {
  try {
    for (let live = sources; live.length > 0; live = live.filter((source) => !source.done)) {
      if (live[random(live.length)].poll(200 - random(200)) === 0) await new Promise(setImmediate);
    }
  } finally {
    for (const source of sources) source.close();
  }
}

export async function readAll(format, paths, { random, ...settings } = {}) {
  const records = [];
  const push = (record) => records.push(record);
  await drain((await makeSubtasks(format, paths, { push, ...settings })).sources, random);
  return records;
}

export function seeded(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}
