import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { FEATURES } from './features/index.js';
import { CALLS, inputName, modelJob, SLOW_FROM } from './job.js';

const HANG_MS = 50_000;
const CRASH = new Error('The test has cut this run short.');

export const checkpointsIn = (folder) => {
  const dir = join(folder, 'checkpoints');
  return existsSync(dir) ? readdirSync(dir).filter((name) => name.endsWith('.millrace')) : [];
};

/**
 * Runs a graph once. After `run.afterCalls` calls it is interrupted, if `run.ending` says how. A
 * cancel or a kill first waits for a checkpoint, unless it is `sudden`.
 */
export async function runOnce(graph, folder, run) {
  const { ending, afterCalls, sudden, intervalMs, options } = run;
  const clock = new Int32Array(new SharedArrayBuffer(8));
  clock[SLOW_FROM] = ending ? afterCalls : 2 ** 31 - 1;
  const inputs = graph.nodes.flatMap((node, index) => {
    const records = FEATURES[node.feature].input?.(node, graph);
    return records ? [[inputName(index), records]] : [];
  });
  const abort = new AbortController();
  const given = [
    { graph, folder, clock },
    {
      ...options,
      inputs: Object.fromEntries(inputs),
      signal: abort.signal,
      ...(graph.checkpoints && { checkpoint: { dir: join(folder, 'checkpoints'), intervalMs } }),
    },
  ];

  let handle;
  let newest;
  const hang = setTimeout(() => abort.abort(new Error('The job has stalled.')), HANG_MS);
  const watch = setInterval(() => {
    if (!ending || Atomics.load(clock, CALLS) < afterCalls) return;
    if (ending === 'stop') return void handle.stop().catch(() => {});
    newest ??= String(checkpointsIn(folder));
    if (!sudden && newest === String(checkpointsIn(folder))) return;
    if (ending === 'kill') process.kill(process.pid, 'SIGKILL');
    else abort.abort(CRASH);
  }, 1);

  try {
    if (graph.caller === 'collect') return { records: await modelJob.collect(...given) };
    handle = modelJob[graph.caller ?? 'start'](...given);
    const records = [];
    if (graph.caller) for await (const record of handle) records.push(record);
    const { stopped, counters } = await handle.result;
    return { interrupted: stopped, records, counters };
  } catch (error) {
    if (error !== CRASH) throw error;
    return { interrupted: true, records: [] };
  } finally {
    clearTimeout(hang);
    clearInterval(watch);
  }
}
