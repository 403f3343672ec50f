import assert from 'node:assert/strict';
import { linkSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { writeReport } from 'millrace/views';
import { scratch } from '../connectors/scratch.js';
import { runNode } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { cliPath, projectRoot } from '../support/paths.js';

const posix = { ...deadline, skip: process.platform === 'win32' };
const QUICK = '--only partitioner --strategy global --runs 1 --run-ms 1 --warm-up-ms 0';
const FILES = {
  'job.mjs': `import { defineJob } from '${pathToFileURL(join(projectRoot, 'dist', 'index.js'))}';
    export const job = defineJob(import.meta.url, (env, { input = 'in.html' }) => env.readLines(input));`,
  'in.html': '{"k":1}\n',
  'in.json': '{"k":1}\n',
};

function setUp(t) {
  const cwd = scratch(t, FILES);
  symlinkSync('job.mjs', join(cwd, 'soft.html'));
  linkSync(join(cwd, 'in.json'), join(cwd, 'hard.html'));
  return { cwd, millrace: (line) => runNode([cliPath, ...line.split(' ')], { cwd }) };
}

for (const [line, message] of [
  ['bench job.mjs --html job.mjs', /would replace job\.mjs/],
  ['bench job.mjs --html soft.html', /would replace job\.mjs/],
  ['bench job.mjs input=in.json -o in.json', /would replace in\.json/],
  [`bench ${QUICK} --html job.mjs`, /ends in \.html/],
  [`bench ${QUICK} -o job.mjs`, /name of a module/],
  [`bench ${QUICK} --records in.json --key k --html hard.html`, /would replace in\.json/],
  [`bench ${QUICK} --records in.json --key k -o ./in.json`, /would replace in\.json/],
  ['plan job.mjs -f text -o job.mjs', /would replace job\.mjs/],
  ['plan job.mjs input:=["in.json"] -o in.json', /would replace in\.json/],
  ['run job.mjs --report soft.html', /would replace job\.mjs/],
  ['run job.mjs input=in.html --report in.html', /would replace in\.html/],
  ['run job.mjs --report in.html', /would replace in\.html/],
  ['plan job.mjs input=in.* -o in.json', /would replace in\.json/],
  ['bench job.mjs input=. --html in.html', /would replace in\.html/],
]) {
  test(`${line.replace(` ${QUICK}`, '')} is refused`, posix, async (t) => {
    const { cwd, millrace } = setUp(t);
    const { code, stderr } = await millrace(line);
    assert.match(stderr, message);
    assert.equal(code, 2);
    for (const [name, text] of Object.entries(FILES)) {
      assert.equal(readFileSync(join(cwd, name), 'utf8'), text);
    }
  });
}

test("writeReport refuses the job's module and its input", posix, async (t) => {
  const { cwd } = setUp(t);
  const { job } = await import(pathToFileURL(join(cwd, 'job.mjs')));
  const stream = job.stream({ input: join(cwd, 'in.*') }, { singleThread: true });
  for (const name of ['soft.html', 'in.html']) {
    await assert.rejects(writeReport(stream, join(cwd, name)), /would replace/);
  }
  stream.cancel();
});

test('a file that the job does not need is replaced', posix, async (t) => {
  const { cwd, millrace } = setUp(t);
  writeFileSync(join(cwd, 'plan.txt'), 'old');
  assert.equal((await millrace('plan job.mjs input=in.json -o plan.txt')).code, 0);
  assert.match(readFileSync(join(cwd, 'plan.txt'), 'utf8'), /readLines/);
});
