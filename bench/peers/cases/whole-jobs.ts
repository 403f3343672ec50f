// Jobs of several stages, from launch to exit, each beside a careful script.
import { deepStrictEqual } from 'node:assert';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hashText } from '#internal/bench/shapes.js';
import { defineCase, type Group } from '../case.js';
import { runCompiled } from '../measure.js';
import { cachePath } from '../sides/cache.js';
import { linesOf } from '../sides/ordered.js';
import { inputsOf } from '../sides/whole/inputs.js';

/** Runs a program, and gives its time and a digest of each file that it wrote, in any order of lines. */
function launch(program: string, name: string, inputs: string[]) {
  const out = mkdtempSync(cachePath('out-'));
  try {
    const started = performance.now();
    runCompiled(`peers/sides/whole/${program}.js`, name, out, ...inputs);
    const ms = performance.now() - started;
    const digests = readdirSync(out).map((file) => {
      const lines = linesOf(join(out, file));
      return `${file}: ${lines.length} lines, ${lines.reduce((sum, line) => sum + hashText(line), 0)}`;
    });
    return { ms, digests };
  } finally {
    rmSync(out, { recursive: true });
  }
}

function wholeJob(name: keyof typeof inputsOf, size: number) {
  const side = (program: string) => (given: { inputs: string[]; expected: string[] }) => {
    const { ms, digests } = launch(program, name, given.inputs);
    deepStrictEqual(digests, given.expected);
    return ms;
  };
  return defineCase({
    name,
    unit: 'ms',
    size,
    prepare(scaled) {
      const inputs = inputsOf[name](scaled);
      return { inputs, expected: launch('scripts', name, inputs).digests };
    },
    sides: { millrace: side('jobs'), script: side('scripts') },
    targets: [{ against: 'script', atLeast: 1.3 }],
  });
}

export const wholeJobs: Group = {
  name: 'whole-jobs',
  cases: [
    wholeJob('orders', 1_500_000),
    wholeJob('fan-out', 700_000),
    wholeJob('leaders', 3_000_000),
    wholeJob('phrases', 60_000_000),
  ],
};
