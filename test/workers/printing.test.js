import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lineOf } from '../fixtures/printing.js';
import { linesOf, startNode } from '../support/child.js';
import { assertSameRecords, deadline, range } from '../support/jobs.js';
import { cliPath, fixture, recording } from '../support/paths.js';

const flink = recording('behaviour');

const start = (job, parallelism, ...params) =>
  startNode([cliPath, 'run', fixture('printing.js'), '--job', job, '-p', parallelism, ...params]);

async function printedLines(...args) {
  const { code, stdout, stderr } = await start(...args).ended;
  assert.equal(code, 0, stderr);
  return linesOf(stdout);
}

for (const parallelism of [1, 3]) {
  test(`print labels lines as Flink does at parallelism ${parallelism}`, deadline, async () => {
    const cases = flink.print.cases.filter((entry) => entry.parallelism === parallelism);
    const prefixes = JSON.stringify(cases.map(({ prefix }) => prefix));
    assertSameRecords(
      await printedLines('prefixes', parallelism, `prefixes:=${prefixes}`),
      cases.flatMap(({ sortedLines }) => sortedLines),
    );
  });
}

test('print shows tuples as Flink does, and numbers as JavaScript does', deadline, async () => {
  const lines = await printedLines('values', 1);
  const withTwins = [0, 1, 2, 3, 11, 6, 8, 10].map((index) => flink.printedValues[index].line);
  assert.deepEqual(lines.slice(0, -1), [...withTwins, '10000000']);
  assert.match(lines.at(-1), /id.*1/);
});

test('print and console.log from many threads lose and tear no line', deadline, async () => {
  const count = 4000;
  const missing = new Set(
    range(count).flatMap((n) => [`log ${lineOf(n)}`, `${(n % 4) + 1}> ${lineOf(n)}`]),
  );
  for (const line of await printedLines('flood', 4, `count:=${count}`)) {
    assert.ok(missing.delete(line), `torn or repeated: ${line.slice(0, 80)}`);
  }
  assert.equal(missing.size, 0);
});

for (const [job, name] of [
  ['logThenBlock', 'console.log appears while its thread is still busy'],
  ['printThenIdle', 'print appears while the job is still running'],
]) {
  test(name, deadline, async (t) => {
    const { child, printed, ended } = start(job, 1);
    // A blocked thread cannot stop cleanly.
    t.after(() => (child.kill('SIGKILL'), Promise.allSettled([ended])));
    await assert.doesNotReject(printed('first\nsecond\n'));
  });
}

test('what was printed before a failure is not lost', deadline, async () => {
  const { code, stdout, stderr } = await start('printThenThrow', 1).ended;
  assert.deepEqual([code, stdout], [1, '1\n2\n3\n']);
  assert.match(stderr, /warning 1\nwarning 2\nwarning 3\nwarning 4\n.*broken/s);
});

test('a closed stdout ends the job quietly', deadline, async () => {
  const { child, printed, ended } = start('flood', 2, 'count:=1e12');
  await printed('\n');
  child.stdout.destroy();
  const { code, stderr } = await ended;
  assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
});
