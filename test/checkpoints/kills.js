import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { linesOf } from '../support/child.js';
import { range } from '../support/jobs.js';
import { fixture } from '../support/paths.js';
import { seededRandom } from '../support/random.js';

const EVENTS = 4000;
const HANG_MS = 60_000;

/** When a run dies: some time after its first record, or at one of the file operations of a step. */
const MOMENTS = {
  'at a random time': ({ integer }) => ({ afterMs: integer(0, 400) }),
  'during a checkpoint': ({ integer }) => ({ trap: 'checkpoints.', at: integer(4, 30) }),
  'while parts are published': ({ integer }) => ({
    trap: '^rename .*pending$',
    at: integer(1, 20),
  }),
  'while files are joined': ({ integer }, parallelism) => ({
    trap: `^open .*-${parallelism}-0[.]pending$`,
    at: integer(1, 8),
  }),
  'during the final commit': ({ integer }) => ({ trap: '^rename .*output.[.]', at: integer(1, 8) }),
  'while checkpoints are deleted': ({ integer }) => ({
    trap: '^(rm|unlink) .*checkpoints',
    at: integer(1, 12),
  }),
};

function writeInput(folder, { integer }) {
  const lines = range(EVENTS).map((id) => {
    const ts = id * 10 + integer(0, 90);
    return `${JSON.stringify({ id, user: `u${integer(0, 12)}`, ts, amount: integer(1, 99) })}\n`;
  });
  mkdirSync(folder);
  writeFileSync(join(folder, 'events.jsonl.gz'), gzipSync(lines.join('')));
  for (const i of range(8)) {
    const share = lines.slice((i * EVENTS) / 8, ((i + 1) * EVENTS) / 8);
    writeFileSync(join(folder, `events-${i}.jsonl`), share.join(''));
  }
}

/** Gives the job's counters, or nothing if it was killed. */
async function run({ afterMs, ...settings }) {
  const args = [fixture('programs/killable.js'), JSON.stringify(settings)];
  const child = spawn(process.execPath, args, { timeout: HANG_MS, killSignal: 'SIGTERM' });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (text) => (output[name] += text));
  let timer;
  if (afterMs !== undefined) {
    child.stdout.once('data', () => (timer = setTimeout(() => child.kill('SIGKILL'), afterMs)));
  }
  const [code, signal] = await once(child, 'close');
  clearTimeout(timer);
  if (signal === 'SIGKILL') return undefined;
  assert.equal(code, 0, `${args[1]} ${signal ? 'hung' : 'failed'}\n${output.stderr}`);
  return JSON.parse(linesOf(output.stdout).at(-1));
}

function isShown(name, { hidden }) {
  assert.ok(hidden || !name.startsWith('.'), `${name} was left behind`);
  return !name.startsWith('.');
}

/** The header and the lines of a file or a folder of parts. Only one output has a fixed order. */
function contentOf(path, options) {
  const files = statSync(path).isFile()
    ? [path]
    : readdirSync(path)
        .filter((name) => isShown(name, options))
        .map((name) => join(path, name));
  const headers = new Set();
  const lines = files.flatMap((file) => {
    const bytes = readFileSync(file);
    const own = linesOf(String(file.endsWith('.gz') ? gunzipSync(bytes) : bytes));
    if (/\.csv(\.gz)?$/.test(file)) headers.add(own.shift());
    return own;
  });
  return { headers, lines: path.endsWith('ordered.csv') ? lines : lines.sort() };
}

function outputIn(folder, options = {}) {
  const names = readdirSync(folder).filter((name) => isShown(name, options));
  return Object.fromEntries(names.map((name) => [name, contentOf(join(folder, name), options)]));
}

/** Whatever shows after a kill is right: a file is whole, and no part holds a line too many. */
function assertNothingWrong(folder, expected) {
  for (const [name, found] of Object.entries(outputIn(folder, { hidden: true }))) {
    if (name.includes('.')) assert.deepEqual(found, expected[name], name);
    const unseen = new Set(expected[name].lines);
    for (const line of found.lines) assert.ok(unseen.delete(line), `${name} has an extra ${line}`);
  }
}

/**
 * Kills a job `kills` times, resuming it at a random parallelism, and starting it anew whenever it
 * finishes. Each finish must give the output of an undisturbed run. Returns how often each moment hit.
 */
export async function killRepeatedly({ folder, kills, seed, log = () => {} }) {
  const random = seededRandom(seed);
  const [input, output, dir] = ['input', 'output', 'checkpoints'].map((name) => join(folder, name));
  writeInput(input, random);
  const counters = await run({ params: { input, output, napMs: 0 }, options: { parallelism: 1 } });
  const expected = outputIn(output);
  for (const [name, { lines }] of Object.entries(expected)) assert.ok(lines.length > 0, name);
  rmSync(output, { recursive: true });

  const moments = Object.keys(MOMENTS);
  const hits = Object.fromEntries(moments.map((moment) => [moment, 0]));
  for (let turn = 0, killed = 0; killed < kills || existsSync(output); turn++) {
    const moment = killed < kills ? moments[turn % moments.length] : undefined;
    const parallelism = random.integer(1, 4);
    const result = await run({
      params: { input, output, napMs: 6 },
      options: { parallelism, checkpoint: { dir, intervalMs: 30 } },
      ...MOMENTS[moment]?.(random, parallelism),
    });
    if (result === undefined) {
      hits[moment]++;
      log(`${++killed}: killed ${moment}, at parallelism ${parallelism}`);
      if (existsSync(output)) assertNothingWrong(output, expected);
      continue;
    }
    assert.deepEqual(outputIn(output), expected);
    assert.deepEqual(result, counters);
    assert.deepEqual(existsSync(dir) ? readdirSync(dir) : [], []);
    log(`finished at parallelism ${parallelism}, with the right output`);
    rmSync(output, { recursive: true });
  }
  return hits;
}
