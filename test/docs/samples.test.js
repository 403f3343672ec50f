// Compiles and runs the manual's samples. A block that starts with `// NAME.ts` is that whole file.
// Any other gets what it needs from prelude.js and, if it works on streams, a job around it.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { after, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { transformSync } from 'esbuild';
import { defineJob } from 'millrace';
import { linesOf, nodeOutput, runNode } from '../support/child.js';
import { cliPath, projectRoot } from '../support/paths.js';
import { blocks } from './pages.js';
import { FILES, GIVEN, GIVEN_STREAMS } from './prelude.js';

// Inside the package, so that `millrace` and `#internal` resolve.
const folder = mkdtempSync(join(projectRoot, 'build', 'samples-'));
// Samples that are tests must report as programs of their own, not as children of this one.
const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
// One process syncs the checkpoints and output of every sample, which adds up on a slow disk.
const inFolder = { cwd: folder, env, timeoutMs: 300_000 };
const samples = blocks.filter(({ language }) => language === 'ts').map(sampleOf);

/** The command lines of the shell blocks, each with the output that the page shows for it. */
const commands = blocks.flatMap(({ language, code }, index) => {
  if (language !== 'sh') return [];
  const shown = blocks[index + 1]?.language === 'jsonl' ? blocks[index + 1].code : undefined;
  return [...code.matchAll(/^(?:npx )?(millrace|jiti) ([^#\n]*)/gm)].map(([, program, rest]) => ({
    program,
    args: rest.trim().split(/ +/),
    shown,
  }));
});

const compiledName = (name) => name.replace(/ts$/, 'js');

function linesFor(given, code) {
  const bare = code.replace(/\/\/ .*|'[^'\n]*'/g, '');
  const uses = (name) => new RegExp(`(?<![.\\w])${name}\\b`).test(bare);
  const declares = (name) => new RegExp(`(const |import \\{[^}]*)\\b${name}\\b`).test(bare);
  return Object.keys(given)
    .filter((name) => uses(name) && !declares(name))
    .map((name) => `${given[name]}\n`)
    .join('');
}

/** Returns the value of the last statement, so that a stream which ends in no sink can be checked. */
function returning(code) {
  const { index } = [...code.matchAll(/^\w/gm)].at(-1);
  return `${code.slice(0, index)}return ${code.slice(index)}`;
}

function sampleOf({ page, code }, index, all) {
  const number = all.slice(0, index + 1).filter((other) => other.page === page).length;
  const name = /^\/\/ (\S+\.m?ts)\n/.exec(code)?.[1];
  if (name?.startsWith('src/')) {
    const internal = (_, path) => `'#internal/${posix.join(posix.dirname(name.slice(4)), path)}'`;
    return { name, code: code.replace(/'(\.\.?\/[^']+)'/g, internal) };
  }
  if (name) return { name, code };
  const streams = linesFor(GIVEN_STREAMS, code);
  const body =
    streams || (/\benv\b/.test(code) && !code.includes('defineJob'))
      ? `import { defineJob } from 'millrace';
        export const readsInput = ${code.includes('fromInput')};
        export const sample = defineJob(import.meta.url, (env) => {\n${streams}${returning(code)}});`
      : code;
  return {
    name: `${posix.basename(page, '.md')}-${number}.ts`,
    code: linesFor(GIVEN, code) + body,
  };
}

function write(name, content) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, name.endsWith('.gz') ? gzipSync(content) : content);
  if (/\.m?ts$/.test(name))
    write(compiledName(name), transformSync(content, { loader: 'ts' }).code);
}

before(() => {
  for (const [name, content] of Object.entries(FILES)) write(name, content);
  for (const { name, code } of samples) write(name, code);
  for (const { language, code } of blocks) if (language === 'csv') write('sales.csv', code);
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    target: 'es2023',
    lib: ['es2024'],
    module: 'nodenext',
    types: ['node'],
    paths: { '#internal/*': ['../../src/*'] },
  };
  write('tsconfig.json', JSON.stringify({ compilerOptions }));
});
after(() => rmSync(folder, { recursive: true, force: true }));

test('no block is in a language that these tests would pass over', () => {
  const known = ['ts', 'sh', 'text', 'csv', 'jsonl'];
  assert.deepEqual(
    blocks.filter(({ language }) => !known.includes(language)),
    [],
  );
  assert.equal(
    new Set(samples.map(({ name }) => name)).size,
    samples.length,
    'A name is repeated.',
  );
});

test('every sample compiles under strict', async () => {
  const tsc = join(projectRoot, 'node_modules/typescript/bin/tsc');
  const { code, stdout, stderr } = await runNode([tsc], inFolder);
  assert.equal(code, 0, stdout + stderr);
});

test('every sample runs, here or by a command below, and each job gives its results', async () => {
  const runner = join(projectRoot, 'test/docs/run-samples.js');
  const files = samples
    .filter(({ name }) => !commands.some(({ args }) => args.includes(name)))
    .map(({ name }) => compiledName(name));
  const { code, stdout, stderr } = await runNode([runner, ...files], inFolder);
  assert.equal(code, 0, stdout + stderr);
});

test('the strategy, operator and source that the architecture page adds work', async () => {
  const load = (path) => import(pathToFileURL(join(folder, 'src', path)).href);
  const { inRuns } = await load('partitioning/in-runs.js');
  const { compactOperator } = await load('operators/compact.js');
  const { daysSource } = await load('connectors/days.js');
  const job = defineJob(import.meta.url, (env) => {
    // As Environment's private #source does.
    const { graph, constructor: DataStream } = env.fromElements();
    const definition = daysSource(0, 4);
    return DataStream.from(graph, graph.add({ role: 'source', definition }, []))
      .partition(inRuns(2))
      .map((day, ctx) => (day.getUTCDate() === 4 ? null : [day.getUTCDate(), ctx.subtaskIndex]))
      .transform(compactOperator);
  });
  const records = await job.collect({}, { singleThread: true, parallelism: 2 });
  assert.deepEqual(records.map(String).toSorted(), ['1,0', '2,0', '3,1']);
});

// Benchmarks take too long to run here, and test/examples runs the examples.
for (const { program, args, shown } of commands) {
  if (args[0] === 'bench' || args.some((arg) => arg.startsWith('examples/'))) continue;
  test(`${program} ${args.join(' ')}`, async () => {
    const jiti = join(projectRoot, 'node_modules/jiti/lib/jiti-cli.mjs');
    const printed = await nodeOutput([program === 'jiti' ? jiti : cliPath, ...args], inFolder);
    if (shown) assert.deepEqual(linesOf(printed).toSorted(), linesOf(shown).toSorted());
    else assert.notEqual(printed, '');
  });
}

test('millrace bench has the flags that the samples give it', async () => {
  const help = await nodeOutput([cliPath, 'bench', '--help']);
  const flags = commands
    .flatMap(({ args }) => (args[0] === 'bench' ? args : []))
    .filter((arg) => arg.startsWith('-'));
  assert.deepEqual(
    flags.filter((flag) => !help.split(/[ ,\n]/).includes(flag)),
    [],
  );
});
