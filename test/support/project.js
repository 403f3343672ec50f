import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { projectRoot, scratchFolder } from './paths.js';

/** A folder with these files, and with millrace and tsx installed. Objects are written as JSON. */
export function project(t, files) {
  const folder = realpathSync(scratchFolder(t));
  for (const [name, content] of Object.entries({ 'package.json': { type: 'module' }, ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === 'string' ? content : JSON.stringify(content),
    );
  }
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  symlinkSync(projectRoot, join(folder, 'node_modules/millrace'), 'junction');
  symlinkSync(join(projectRoot, 'node_modules/tsx'), join(folder, 'node_modules/tsx'), 'junction');
  return folder;
}
