import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { test } from 'node:test';
import { projectRoot } from '../support/paths.js';
import { docsPages, pages, read, withoutBlocks } from './pages.js';

/** The links that stay in the repository, with paths from its root. */
function linksOf(page) {
  return [...withoutBlocks(read(page)).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(
    ([, path, anchor]) => ({ path: path ? posix.join(posix.dirname(page), path) : page, anchor }),
  );
}

/** As GitHub makes them from headings. */
function anchorsOf(page) {
  return [...withoutBlocks(read(page)).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function notLinkedFrom(page, paths) {
  const linked = linksOf(page).map(({ path }) => path);
  return paths.filter((path) => !linked.some((link) => `${link}/`.startsWith(`${path}/`)));
}

test('every link leads to a file, and to a heading if it names one', () => {
  const broken = pages.flatMap((page) =>
    linksOf(page)
      .filter(
        ({ path, anchor }) =>
          !existsSync(join(projectRoot, path)) || (anchor && !anchorsOf(path).includes(anchor)),
      )
      .map(({ path, anchor }) => `${page}: ${path}#${anchor}`),
  );
  assert.deepEqual(broken, []);
});

test('every page that the source names exists', () => {
  const named = readdirSync(join(projectRoot, 'src'), { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) => read(`src/${file}`).match(/docs\/[\w-]+\.md/g) ?? []);
  assert.deepEqual(
    named.filter((page) => !docsPages.includes(page)),
    [],
  );
});

test('the README lists every page', () => {
  assert.deepEqual(notLinkedFrom('README.md', docsPages), []);
});

test('the index of examples lists every example', () => {
  const examples = readdirSync(join(projectRoot, 'examples'))
    .filter((name) => name !== 'README.md')
    .map((name) => `examples/${name}`);
  assert.deepEqual(notLinkedFrom('examples/README.md', examples), []);
});
