import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bundleAt } from '../support/bundles.js';
import { nodeOutput, runNode } from '../support/child.js';
import { cliPath, fixture, scratchFolder } from '../support/paths.js';

const bench = (line, ...more) => [cliPath, 'bench', ...line.split(' '), ...more];

test('it prints both tables, and saves a page', async (t) => {
  const page = join(scratchFolder(t), 'bench.html');
  const flags = '--strategy global --shape string --subtasks 1x2 --run-ms 5 --warm-up-ms 0 --html';
  const text = await nodeOutput(bench(flags, page));
  assert.match(
    text,
    /string, 1 x 2 subtasks\n.*\n +global .* 2\.00x .*\n[^]*global +[\d.]+ ns [\d.]+ B\n$/,
  );
  assert.match(readFileSync(page, 'utf8'), /<th>global<\/th>.*width:100\.0%.*2\.00x/);
});

test("it times a file's job with its params, as JSON", async () => {
  const args = bench('--json --runs 1 -p 1,2 --job squares', fixture('bench-jobs.js'), 'count:=7');
  const { results } = JSON.parse(await nodeOutput(args));
  assert.deepEqual(
    results.map(
      ({ parallelism, records, sameResult }) => `${parallelism} ${records} ${sameResult}`,
    ),
    ['1 7 true', '2 7 true'],
  );
});

test('a wrong flag or file gets one line', async () => {
  for (const [line, message] of [
    ['--subtasks 2by4', /such as 2x4/],
    ['--skew 50', /from 0 to 1/],
    ['--strategy keyBy shuffle', /with commas/],
    ['--shape blob', /Choose from number, string/],
    ['-p 2', /needs a job file/],
    ['--records a.jsonl', /--key FIELD/],
    ['--records no-such.jsonl --key k', /no-such\.jsonl/],
    ['--html no-such-folder/a.html', /folder does not exist/],
    ['no-such-job.ts', /no job file/],
  ]) {
    const { code, stdout, stderr } = await runNode(bench(line));
    assert.notEqual(code, 0, line);
    assert.equal(stdout, '');
    assert.match(stderr, /^.+\n$/);
    assert.match(stderr, message);
  }
});

test('the library and the other commands load none of the benchmark', () => {
  const loadsBench = (path) => {
    const { modules, imports } = bundleAt(path);
    return modules.some((name) => name.startsWith('build/bench/')) || imports.some(loadsBench);
  };
  const entries = ['index', 'worker', 'cli', 'bench'].map((name) => `dist/${name}.js`);
  assert.deepEqual(entries.filter(loadsBench), ['dist/bench.js']);
});

test('runs that disagree are reported, and the exit code says so', async () => {
  const args = bench('--json --runs 1 -p 1,2 --job bySubtask', fixture('bench-jobs.js'));
  const { code, stdout, stderr } = await runNode(args);
  assert.equal(JSON.parse(stdout).results[1].sameResult, false);
  assert.match(stderr, /different results/);
  assert.equal(code, 1);
});
