import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { stampFiles } from '#internal/connectors/reading/file-stamps.js';
import { describeFile, findFiles } from '#internal/connectors/reading/find-files.js';
import { read } from '../fixtures/read-jobs.js';
import { deadline, range } from '../support/jobs.js';
import { scratch } from './scratch.js';

const posix = { ...deadline, skip: process.platform === 'win32' };
const NOBODY = 65534;

/** Each file holds its name. `find` takes and gives paths within the folder. */
function tree(t, names, links = {}) {
  const folder = scratch(t, Object.fromEntries(names.map((name) => [name, name])));
  const at = (name) => name.replace(/^!?/, (sign) => `${sign}${folder}/`);
  for (const [link, target] of Object.entries(links)) symlinkSync(target, at(link));
  const within = async (paths) => (await findFiles(paths)).map((path) => relative(folder, path));
  return { folder, at, within, find: (...paths) => within(paths.map(at)) };
}

const refused = (work, message) => assert.rejects(work, { name: 'PlanError', message });

/** Root may open anything, so it gives up its rights meanwhile. */
async function withModes(modes, work) {
  const isRoot = process.geteuid() === 0;
  for (const [path, mode] of Object.entries(modes)) chmodSync(path, mode);
  if (isRoot) process.seteuid(NOBODY);
  try {
    await work();
  } finally {
    if (isRoot) process.seteuid(0);
    for (const path of Object.keys(modes)) chmodSync(path, 0o700);
  }
}

test('a file is read once, under its own name, however it is reached', posix, async (t) => {
  const links = { 'logs/a-now': 'z.log', 'logs/again': 'old', alias: 'logs' };
  const { folder, find } = tree(t, ['logs/old/b.log', 'logs/z.log'], links);
  const once = ['logs/old/b.log', 'logs/z.log'];
  assert.deepEqual(await find('logs'), once);
  assert.deepEqual(await find('alias', 'logs/a-now', '*/*.log', 'logs/**'), once);
  assert.deepEqual(await find('alias'), ['alias/old/b.log', 'alias/z.log']);
  assert.deepEqual(await find('logs/a-*'), ['logs/a-now']);
  const params = { method: 'readLines', input: folder };
  assert.deepEqual((await read.collect(params, { parallelism: 2 })).sort(), once);
});

test('links to folders are followed, but not round a cycle', posix, async (t) => {
  const links = { 'in/a': '../run1', 'run1/next': '../run10', 'run10/back': '../in', 'in/me': '.' };
  const { find } = tree(t, ['in/0', 'run1/1', 'run10/10'], links);
  assert.deepEqual(await find('in'), ['in/0', 'in/a/1', 'in/a/next/10']);
  assert.deepEqual(await find('run1/**/1*'), ['run1/1', 'run1/next/10']);
});

test('a broken link is named, with a way to leave it out', posix, async (t) => {
  const links = { 'a/gone.log': 'nowhere', 'b/run2': 'unmounted', 'c/loop': 'loop' };
  const { at, find, within } = tree(t, ['a/1.txt', 'b/run1/1.txt', 'c/1.txt'], links);
  await refused(find('a/gone.log'), /gone\.log is a link to nowhere, which does not exist/);
  assert.deepEqual(await find('a/**/*.txt'), ['a/1.txt']);
  for (const path of [
    'a',
    'a/*',
    'a/**/{gone.log,1.txt}',
    'a/{gone.log,1.txt}',
    'b/*/1.txt',
    'b/**/*.txt',
    'c',
  ]) {
    const error = await find(path).then(assert.fail, (thrown) => thrown);
    assert.match(error.message, /is a link to (nowhere|unmounted)|loop cannot be read: ELOOP/);
    const advised = JSON.parse(/add (".*") to the paths/.exec(error.message)[1]);
    assert.equal((await within([at(path), advised])).length, 1);
  }
});

test('what cannot be opened is named, and only what must be is listed', posix, async (t) => {
  const names = ['open/1.log', 'locked/1.log'];
  const { folder, at, find } = tree(t, names, { 'open/2.log': '../locked/1.log' });
  await find('locked');
  chmodSync(at('open'), 0o755);
  await withModes({ [folder]: 0o111, [at('locked')]: 0 }, async () => {
    assert.deepEqual(await find('open/1*'), ['open/1.log']);
    await refused(find('open'), /2\.log cannot be read: EACCES/);
  });
  await withModes({ [folder]: 0o755, [at('locked')]: 0 }, async () => {
    await refused(find('*/1.log'), /locked cannot be read: EACCES/);
    await refused(find('**/1.*'), /locked cannot be read: EACCES/);
    assert.deepEqual(await find('', '!locked', '!open/2.log'), ['open/1.log']);
  });
});

test('odd names are found', posix, async (t) => {
  const names = ['1.log', 'a\nb.log', 'c\r\n/d.log', 'e\\f.log', '\u2028.log', '①.log', '１.log'];
  const { find } = tree(t, names);
  assert.deepEqual(await find(''), names);
  assert.deepEqual(await find('**/*.log'), names);
});

test(
  'a folder whose name is not UTF-8 is named',
  { skip: process.platform !== 'linux' },
  async (t) => {
    const { at, find } = tree(t, ['a']);
    mkdirSync(Buffer.concat([Buffer.from(at('caf')), Buffer.of(0xe9)]));
    await refused(find(''), /not valid UTF-8/);
  },
);

test('ranges count, and brackets in a name are not a pattern', async (t) => {
  const months = range(13).map((n) => `m-${n + 1}.log`);
  const folders = ['Export (1)', 'Export 1', 'b [1]', 'b 1', '{x,y}', 'x'];
  const { find } = tree(t, [...months, ...folders.map((name) => `${name}/a (2).csv`)]);
  assert.deepEqual(await find('m-{1..12}.log'), months.slice(0, 12).sort());
  for (const name of folders) {
    assert.deepEqual(await find(`${name}/* (2).csv`), [join(name, 'a (2).csv')]);
  }
  assert.deepEqual(await find('b */*.csv', '!b [1]/*.csv'), [join('b 1', 'a (2).csv')]);
  assert.deepEqual(await find('Export (?)'), [join('Export (1)', 'a (2).csv')]);
  await refused(find('Export*'), /matches folders: to read them, give .*Export\*\/$/);
  assert.equal((await find('Export*/')).length, 2);
});

test('a path that starts with ! leaves files out', async (t) => {
  const { folder, at, find, within } = tree(t, ['a.log', 'old/x.log', 'x [1].log', 'x.log']);
  assert.deepEqual(await find('!x.log', '*.log', '!x [1].log'), ['a.log']);
  assert.deepEqual(await find('a.log', 'old/x.log', 'old', '!old/'), ['a.log']);
  for (const not of ['!x.log', '!**/x.log', `!${relative('.', folder)}/**/x.*`]) {
    assert.deepEqual(await within([folder, not]), ['a.log', 'x [1].log']);
  }
  assert.deepEqual(await within([at('**'), '!old', '!x*']), ['a.log']);
  await refused(within(['!x.log']), /only leaves out/);
  await refused(find('*.log', '!*'), /No file is left/);
});

test('in a folder, names that start with _ are markers', async (t) => {
  const data = ['_out/_day=1/part', '_out/part'].map((name) => join(name));
  const { find } = tree(t, [...data, '_out/_SUCCESS', '_out/_temporary/part', 'empty/_SUCCESS']);
  assert.deepEqual(await find('_out'), data);
  assert.deepEqual(await find('_ou?'), data);
  for (const path of ['_out/_SUCCESS', '_out/_S*']) assert.equal((await find(path)).length, 1);
  await refused(find('empty'), /holds no files, aside from names that start with \. or _/);
});

test('a checkpoint that counted markers and links keeps its files', posix, async (t) => {
  const { folder, at } = tree(t, ['_SUCCESS', 'part'], { now: 'part' });
  const names = ['_SUCCESS', 'now', 'part'].map(at);
  const stamps = stampFiles(await Promise.all(names.map(describeFile)));
  assert.deepEqual(await findFiles([folder], { stamps }), names);
  assert.deepEqual(await findFiles([folder], { stamps: { count: 1 } }), [at('part')]);
});
