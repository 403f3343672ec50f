// Compares docs/api.md with the type declarations that the package ships.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { projectRoot } from '../support/paths.js';
import { read, withoutBlocks } from './pages.js';

const DECLARATION = /^(?:export )?(?:declare )?(?:class|interface) (\w+)(.*)\{\n([^]*?)^\}/gm;
const MEMBER = /^ {4}(?:readonly |get )?(?!constructor)(\w+)\??[(<:]/gm;

const wordsOf = (text) => text.match(/\w+/g) ?? [];
const declarationsIn = (path) => read(path).replace(/\/\*\*[^]*?\*\//g, '');

/** For each section of the page, the words that it sets as code. */
const sections = withoutBlocks(read('docs/api.md'))
  .split(/^#+ /m)
  .map((section) => new Set(section.match(/`[^`]+`/g)?.flatMap(wordsOf)));

const declarations = readdirSync(join(projectRoot, 'dist/types'), { recursive: true })
  .filter((file) => file.endsWith('.d.ts'))
  .flatMap((file) =>
    [...declarationsIn(`dist/types/${file}`).matchAll(DECLARATION)].map(([, name, head, body]) => ({
      name,
      head,
      body,
      inBench: file.startsWith('bench'),
    })),
  );

const entries = Object.entries(JSON.parse(read('package.json')).exports)
  .filter(([, target]) => target.types)
  .map(([path, { types }]) => ({
    entry: `millrace${path.slice(1)}`,
    names: [...declarationsIn(types).matchAll(/\{([^}]*)\}/g)]
      .flatMap(([, list]) => wordsOf(list))
      .filter((word) => word !== 'type'),
  }));
const exported = new Set(entries.flatMap(({ names }) => names));

/** With those it inherits from types that have no entry of their own. */
function membersOf(name, inBench = false) {
  // The benchmarks and the rest of the library use some of the same names.
  const found = declarations.find((each) => each.name === name && each.inBench === inBench);
  if (found === undefined) return [];
  const { head, body } = found;
  let plainHead = head.replace(/Partial<(\w+)>/g, '$1');
  while (/<[^<>]*>/.test(plainHead)) plainHead = plainHead.replace(/<[^<>]*>/g, '');
  const bases = wordsOf(plainHead).filter((base) => !exported.has(base));
  return [
    ...[...body.matchAll(MEMBER)].map(([, member]) => member),
    ...bases.flatMap((base) => membersOf(base, inBench)),
  ];
}

test('the declarations are understood', () => {
  assert.ok(membersOf('DataStream').includes('keyBy'));
  assert.ok(membersOf('DataStream').includes('uid'));
  assert.ok(membersOf('RunOptions').includes('keepAliveMs'));
  assert.ok(membersOf('StrategyBenchOptions', true).includes('warmUpMs'));
  assert.ok(membersOf('KeyedContext').includes('key'));
});

for (const { entry, names } of entries) {
  test(`the API reference has every export of ${entry}, and their members`, async () => {
    const missing = [];
    for (const name of new Set([...names, ...Object.keys(await import(entry))])) {
      const about = sections.filter((words) => words.has(name));
      if (about.length === 0) missing.push(name);
      for (const member of membersOf(name, entry === 'millrace/bench')) {
        if (!about.some((words) => words.has(member))) missing.push(`${name}.${member}`);
      }
    }
    assert.deepEqual(missing, []);
  });
}
