// The command line, timed from launch to exit.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Feature, Features } from '../feature.js';
import { csvLine, digestText, readings } from '../readings.js';
import { leavingLines } from './sinks.js';

const run = (flags: (folder: string) => string[] = () => []): Feature => ({
  ...leavingLines(JSON.stringify),
  build: readings,
  command: (job, folder) => ['run', ...job, ...flags(folder)],
});

/** A command whose work does not depend on the records, and whose output must hold `text`. */
const mentioning = (text: string, command: Feature['command']): Feature => ({
  build: (env, n) =>
    readings(env, n)
      .keyBy((r) => r.device)
      .sum('level'),
  command,
  loop: (_n, _emit, folder) => writeFileSync(join(folder, 'out'), text),
  readBack(folder, emit) {
    if (readFileSync(join(folder, 'out'), 'utf8').includes(text)) emit(digestText(text));
  },
});

export const command: Features = {
  run: run(),
  'run/checkpoint': run((folder) => ['--checkpoint', join(folder, 'state')]),
  'run/report': run((folder) => ['--report', join(folder, 'report.html')]),
  'run/stdin': {
    ...run(),
    reads: 'jsonl',
    build: (env) => void env.readJsonLines('-').writeJsonLines('-'),
  },
  'run/print': {
    ...run(),
    ...leavingLines(csvLine),
    build: (env, n) => void readings(env.setParallelism(1), n).map(csvLine).print(),
  },
  plan: { ...mentioning('Keyed Aggregation', (job) => ['plan', ...job]), fixedWork: true },
  bench: {
    ...mentioning('keyBy', () =>
      'bench --strategy keyBy --shape event --runs 1 --run-ms 20 --warm-up-ms 0'.split(' '),
    ),
    fixedWork: true,
  },
};
