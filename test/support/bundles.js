import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from './paths.js';

const outputs = JSON.parse(readFileSync(join(projectRoot, 'build/bundles.json'), 'utf8'));

/** For a path such as `dist/cli.js`: the modules in it, and the bundles that it always loads. */
export function bundleAt(path) {
  const { inputs = {}, imports = [] } = outputs[path] ?? {};
  const eager = imports.filter(({ kind, external }) => kind === 'import-statement' && !external);
  return { modules: Object.keys(inputs), imports: eager.map(({ path }) => path) };
}
