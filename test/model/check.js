import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { range } from '../support/jobs.js';
import { seededRandom } from '../support/random.js';
import { textOf } from './events.js';
import { FEATURES } from './features/index.js';
import { makeGraph } from './graph.js';
import { inputName, outputPath } from './job.js';
import { checkpointsIn, runOnce } from './run.js';
import { SINKS } from './sinks.js';

/** Starting threads or a process takes far longer than a run, so only some seeds do. */
const THREADS_EVERY = 8;
const KILLS_EVERY = 6;

/** The runs that a seed's graph gets: some that are interrupted, and a last one. */
export function makeRuns(seed, { graph, work }) {
  const { integer, pick, next } = seededRandom(~seed);
  const crash = seed % KILLS_EVERY === 0 ? 'kill' : 'cancel';
  // `collect` cannot be stopped, and `stream` repeats records after a crash.
  const endings = { collect: [crash], stream: ['stop'] }[graph.caller] ?? ['stop', crash];
  const count = graph.checkpoints ? integer(1, 4) : 0;
  return range(count + 1).map((index) => ({
    ending: index < count ? pick(endings) : undefined,
    afterCalls: integer(0, Math.ceil(work / (count + 1) / 2)),
    sudden: next() < 0.15,
    intervalMs: pick([1, 1, 5]),
    options: {
      seed,
      parallelism: integer(1, 4),
      singleThread: seed % THREADS_EVERY > 0 || next() < 0.4,
      channelBytes: pick([1024, 1024, 1024, undefined]),
    },
  }));
}

async function runInProcess(...given) {
  const program = fileURLToPath(new URL('run-to-kill.js', import.meta.url));
  try {
    const { stdout } = await promisify(execFile)(process.execPath, [
      program,
      JSON.stringify(given),
    ]);
    const outcome = JSON.parse(stdout);
    if (outcome.failure) throw new Error(outcome.failure);
    return outcome;
  } catch (error) {
    if (error.signal !== 'SIGKILL') throw error;
    return { interrupted: true, records: [] };
  }
}

/** Gives the records that reached the caller, the counters, and how many runs resumed. */
async function runToEnd(graph, folder, runs) {
  const records = [];
  let resumes = 0;
  for (const run of runs) {
    // Without a checkpoint the job starts afresh, also if it was killed just as it had finished.
    if (checkpointsIn(folder).length > 0) resumes++;
    else rmSync(join(folder, 'output'), { recursive: true, force: true });
    const outcome = await (run.ending === 'kill' ? runInProcess : runOnce)(graph, folder, run);
    records.push(...outcome.records);
    if (!outcome.interrupted) return { records, counters: outcome.counters, resumes };
  }
  throw new Error('The last run was interrupted.');
}

function compare({ graph, expected }, folder, { records, counters }) {
  for (const [index, { kind }] of graph.sinks.entries()) {
    const got = SINKS[kind].read(outputPath(folder, index), records, index);
    const wanted = expected[index].events.map(textOf);
    const [a, b] = expected[index].ordered ? [got, wanted] : [got.toSorted(), wanted.toSorted()];
    const at = range(Math.max(a.length, b.length)).find((place) => a[place] !== b[place]);
    assert.ok(
      at === undefined,
      `Sink ${index} has ${a.length} records for ${b.length}, and "${a[at]}" for "${b[at]}" at ${at}.`,
    );
    if (counters)
      assert.equal(counters[`sink ${index}`] ?? 0, wanted.length, 'The counter is off.');
  }
}

/** Runs a seed's graph, and throws unless it gives what the model does. Returns how often it resumed. */
export async function checkSeed(seed) {
  const made = makeGraph(seed);
  const { graph, refusals } = made;
  const runs = makeRuns(seed, made);
  const folder = mkdtempSync(join(tmpdir(), 'millrace-model-'));
  try {
    for (const [index, node] of graph.nodes.entries()) {
      FEATURES[node.feature].prepare?.(node, join(folder, inputName(index)));
    }
    const outcome = await runToEnd(graph, folder, runs);
    compare(made, folder, outcome);
    return outcome.resumes;
  } catch (cause) {
    if (refusals.some((refusal) => refusal.test(cause.message))) return 0;
    const { nodes, sinks, ...settings } = graph;
    const details = [settings, ...nodes, ...sinks, ...runs].map((part) => JSON.stringify(part));
    const again = `Run it again with: npm run soak:model -- 1 ${seed}`;
    throw new Error([`Seed ${seed}: ${cause.message}`, again, ...details].join('\n'), { cause });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
