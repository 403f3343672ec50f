import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { planMermaid, planSvg, planText } from 'millrace/views';
import { small } from '../fixtures/cli/plans.js';
import { nodeOutput, runNode, startNode } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { cliPath, fixture, scratchFolder } from '../support/paths.js';

const inFixtures = { cwd: fixture('cli') };
const millrace = (...args) => runNode([cliPath, ...args], inFixtures);
const output = (...args) => nodeOutput([cliPath, ...args], inFixtures);

const PLAN = ['plan', 'plans.js', '--job', 'small', 'strategy=shuffle', 'senders:=3'];
const params = { strategy: 'shuffle', senders: 3 };
const topology = small.topology(params);

test('plan prints text by default, and does not run the job', deadline, async () => {
  assert.equal(await output(...PLAN), planText(topology));
});

test("--format json is the job's plan", deadline, async () => {
  assert.deepEqual(JSON.parse(await output(...PLAN, '--format', 'json')), small.plan(params));
});

test('-o takes the format from the extension, unless --format is given', deadline, async (t) => {
  const folder = scratchFolder(t);
  const written = async (name, ...flags) => {
    assert.equal(await output(...PLAN, '-o', join(folder, name), ...flags), '');
    return readFileSync(join(folder, name), 'utf8');
  };
  assert.equal(await written('plan.SVG'), planSvg(topology));
  assert.equal(await written('plan.mmd'), planMermaid(topology));
  assert.equal(await written('plan.txt', '--format', 'mermaid'), planMermaid(topology));
});

test('plan takes -p, and a job that only returns a source', deadline, async () => {
  const text = await output('plan', 'plans.js', '--job', 'returned', '-p', '3');
  assert.match(text, /^2 operators.*Source: .*Sink: /s);
  assert.match(await output('plan', 'plans.js', '--job', 'large', '-p', '5'), /parallelism 5/);
});

test('plan ends quietly when its reader has gone', deadline, async () => {
  const { child, ended } = startNode([cliPath, ...PLAN], inFixtures);
  child.stdout.destroy();
  assert.deepEqual(await ended, { code: 0, stdout: '', stderr: '' });
});

test('every command has help with examples', deadline, async () => {
  const help = await output('--help');
  assert.match(help, /Examples:\n {2}millrace /);
  const commands = help.split('Commands:')[1].match(/(?<=^ {2})\w+(?= \[options\])/gm);
  assert.ok(commands.includes('plan') && commands.includes('run'));
  for (const name of commands) {
    assert.match(await output(name, '--help'), new RegExp(`Examples:\\n +millrace ${name}`));
  }
});

const mistakes = {
  'an unknown command': [['plna'], /plna.*plan/],
  'a misspelt flag': [[...PLAN, '--fromat', 'svg'], /--fromat.*--format/],
  'an unknown format': [[...PLAN, '--format', 'png'], /png.*text, json, svg, mermaid/],
  'an unknown extension': [[...PLAN, '-o', 'nowhere/plan.png'], /plan\.png.*--format/],
  'a missing folder': [[...PLAN, '-o', 'nowhere/plan.svg'], /cannot be written to nowhere/],
  'no file': [['plan'], /file/],
  'a folder for a file': [['plan', '.'], /no job file/],
  'a path through a file': [['plan', 'plans.js/job.js'], /no job file/],
  'a data file for a job': [['run', '../../../package.json'], /not a \.ts.*input=/],
  'a file name with escapes': [['plan', 'a\n\x1b[2J'], /a\\u000a\\u001b\[2J/],
};

for (const [name, [args, pattern]] of Object.entries(mistakes)) {
  test(`${name} gets one line`, deadline, async () => {
    const { code, stdout, stderr } = await millrace(...args);
    assert.deepEqual([code, stdout], [2, '']);
    assert.match(stderr, /^millrace: .*\n$/);
    assert.match(stderr, pattern);
  });
}

const brokenFiles = {
  'syntax.ts': ['const = 1;', /syntax\.ts:1:6/],
  'syntax.mjs': ['const = 1;', /Unexpected token/],
  'imports.mjs': ['import "./gone.js";', /gone\.js/],
};

for (const [name, [source, pattern]] of Object.entries(brokenFiles)) {
  test(`${name}, which cannot be loaded, gets one line`, deadline, async (t) => {
    const file = join(scratchFolder(t), name);
    writeFileSync(file, source);
    const { code, stderr } = await millrace('plan', file);
    assert.equal(code, 1);
    assert.match(stderr, /^millrace: .* could not be loaded: .*\n$/);
    assert.match(stderr, pattern);
  });
}
