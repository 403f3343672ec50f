import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from '../support/paths.js';

const FENCE = /^```(\w*)\n([^]*?)^```$/gm;

export const read = (path) => readFileSync(join(projectRoot, path), 'utf8');

export const withoutBlocks = (text) => text.replace(FENCE, '');

export const docsPages = readdirSync(join(projectRoot, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

export const pages = [
  'README.md',
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  'examples/README.md',
  ...docsPages,
];

/** Every fenced block of every page, in order. */
export const blocks = pages.flatMap((page) => {
  const text = read(page);
  return [...text.matchAll(FENCE)].map(({ 1: language, 2: code, index }) => ({
    page,
    line: text.slice(0, index).split('\n').length,
    language,
    code,
  }));
});
