// Runs the sides of a case in turn, each in a fresh process.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { verify, type Tally } from '#internal/bench/checked-run.js';
import { units, type Case, type Run, type Side } from './case.js';

const ROOT = fileURLToPath(new URL('.', import.meta.resolve('millrace/package.json')));
const COMPILED = 'build/scripts';
const FLINK = 'bench/peers/flink/run';
const TIMEOUT_MS = 10 * 60_000;

export interface Settings {
  rounds: number;
  warmUps: number;
  runs: number;
  scale: number;
  flink: boolean;
}

function output(command: string, args: string[], env?: NodeJS.ProcessEnv): string {
  return execFileSync(command, args, {
    cwd: ROOT,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    stdio: 'pipe',
    timeout: TIMEOUT_MS,
  });
}

/** The Node sides run as plain JavaScript, so that no figure includes a TypeScript loader. */
export function compileSides(): void {
  buildSync({
    absWorkingDir: ROOT,
    entryPoints: ['bench/**/*.ts'],
    outbase: 'bench',
    outdir: COMPILED,
    target: 'node20',
  });
}

/** Runs a script that `compileSides` has compiled, and gives its standard output. */
export const runCompiled = (script: string, ...args: string[]): string =>
  output(process.execPath, [`${COMPILED}/${script}`, ...args]);

/** Installs Flink and compiles its jobs if need be. If that fails, gives the reason. */
export function whyNoFlink(): string | undefined {
  try {
    output(FLINK, []);
    return undefined;
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    return stderr?.trim() || message;
  }
}

export const needsFlink = (side: Side<unknown>): boolean =>
  'flink' in side || ('launch' in side && side.launch === 'flink');

function jsonLines<T>(text: string): T[] {
  const lines = text.split('\n').filter((line) => line.startsWith('{'));
  return lines.map((line) => JSON.parse(line));
}

function runSide(
  id: string,
  name: string,
  side: Side<unknown>,
  input: unknown,
  runs: number,
): Run[] {
  if (typeof side === 'function') {
    return jsonLines(
      runCompiled('peers/side-process.js', id, name, `${runs}`, JSON.stringify(input)),
    );
  }
  if ('flink' in side) {
    const { args, expected } = side.flink(input);
    const all = jsonLines<Run & Tally>(output(FLINK, args.map(String), { PEER_RUNS: `${runs}` }));
    for (const run of all) verify(run, expected);
    return all;
  }
  return Array.from({ length: runs }, () => {
    const started = performance.now();
    const stdout = output(side.launch === 'node' ? process.execPath : FLINK, side.args);
    const ms = performance.now() - started;
    side.check(stdout);
    return { ms };
  });
}

/** Each side's figures in the case's unit, one per timed run. */
export async function measure(
  id: string,
  definition: Case,
  settings: Settings,
): Promise<Record<string, number[]>> {
  const size = Math.ceil(definition.size * settings.scale);
  const input = await definition.prepare(size);
  const runs = settings.warmUps + Math.min(definition.runs ?? Infinity, settings.runs);
  const sides = Object.entries(definition.sides).filter(
    ([, side]) => settings.flink || !needsFlink(side),
  );
  const samples = Object.fromEntries(sides.map(([name]) => [name, [] as number[]]));

  for (let round = 0; round < settings.rounds; round++) {
    for (const [name, side] of sides) {
      try {
        const all = runSide(id, name, side, input, runs);
        if (all.length !== runs) throw new Error(`It reported ${all.length} of ${runs} runs.`);
        samples[name].push(
          ...all.slice(settings.warmUps).map((run) => units[definition.unit].of(run, size)),
        );
      } catch (error) {
        throw new Error(`${id} failed on ${name}. ${(error as Error).message}`, { cause: error });
      }
    }
  }
  return samples;
}
