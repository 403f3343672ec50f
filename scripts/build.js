// tsc compiles src/ to build/, and esbuild joins that into a few files in dist/. Every thread of
// every job loads the library, and loading it a module at a time would double a job's start-up.
import { execSync } from 'node:child_process';
import { chmodSync, copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';

for (const folder of ['build', 'dist']) rmSync(folder, { recursive: true, force: true });
execSync('tsc', { stdio: 'inherit' });

// Ship only the declarations that the package's entries lead to.
const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const typeEntries = Object.values(exports).flatMap(({ types }) => types ?? []);
const listing = execSync(
  `tsc --ignoreConfig --module nodenext --listFilesOnly ${typeEntries.join(' ')}`,
  { encoding: 'utf8' },
);
const needed = new Set(listing.split(/\r?\n/).map((path) => resolve(path)));
for (const path of globSync('dist/types/**/*.d.{ts,cts}'))
  if (!needed.has(resolve(path))) rmSync(path);

// The dashboard's script and style become strings, which the server and reports put in the page.
const { outputFiles } = await build({
  entryPoints: ['main.ts', 'page.css'].map((name) => `src/views/dashboard/browser/${name}`),
  outdir: 'build',
  bundle: true,
  minify: true,
  write: false,
});
const [script, style] = outputFiles.map(({ text }) => JSON.stringify(text));
writeFileSync(
  'build/views/dashboard/assets.js',
  `export const script = ${script};\nexport const style = ${style};\n`,
);

const { metafile } = await build({
  metafile: true,
  entryPoints: {
    index: 'build/index.js',
    worker: 'build/workers/worker.js',
    views: 'build/views/index.js',
    bench: 'build/bench/index.js',
    // Workers import a job's module. These two name their entry, so it must keep the source's name.
    'exchange-job': 'build/bench/exchange-job.js',
    'partitioner-job': 'build/bench/partitioner-job.js',
    cli: 'build/cli/main.js',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  // Every thread parses and keeps this text. Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  format: 'esm',
  platform: 'node',
  // comlink's main entry is CommonJS, which Node must scan for exports in every thread.
  alias: { comlink: 'comlink/dist/esm/comlink.mjs' },
  packages: 'external',
});
// Tests read this to check what each entry loads.
writeFileSync('build/bundles.json', JSON.stringify(metafile.outputs));
copyFileSync('build/workers/worker-entry.cjs', 'dist/worker-entry.cjs');
chmodSync('dist/cli.js', 0o755);
