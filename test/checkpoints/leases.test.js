import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { COUNT } from '../fixtures/gated.js';
import { linesOf, startProgram } from '../support/child.js';
import { ascending, deadline, range } from '../support/jobs.js';
import { cliPath, fixture, scratchFolder } from '../support/paths.js';

const CONTAINER = ['unshare', '-r', '--pid', '--fork', '--kill-child', '--mount-proc'];
const containers = {
  ...deadline,
  skip: spawnSync(CONTAINER[0], [...CONTAINER.slice(1), 'true']).status !== 0,
};
const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder).sort() : []);

function setUp(t, { name = 'all.txt', checkpoints = true, wrapper = CONTAINER } = {}) {
  const root = scratchFolder(t);
  const [dir, out, gate] = ['saved', 'out', 'gate'].map((entry) => join(root, entry));
  const args = [cliPath, 'run', fixture('gated.js'), `path=${out}/${name}`, '-p', '1'];
  if (checkpoints) args.push('--checkpoint', dir, '--checkpoint-interval', '50');
  function start(env, ...flags) {
    const [command, ...rest] = [...wrapper, process.execPath, ...flags, ...args];
    const run = startProgram(command, rest, { env: { ...process.env, ...env }, timeoutMs: 50_000 });
    run.ended.catch(() => {});
    t.after(() => run.child.kill('SIGKILL'));
    return run;
  }
  return {
    dir,
    out,
    run: () => start().ended,
    startBlocking: (BLOCK_AT) =>
      start({ GATE: gate, BLOCK_AT }, '--import', fixture('programs/blocking.js')),
    async startSlow() {
      const run = start({ GATE: gate });
      await run.printed('running');
      const isSaved = () => namesIn(dir).some((entry) => entry.endsWith('.millrace'));
      while (checkpoints && !isSaved()) await sleep(5, undefined, { signal: t.signal });
      return run;
    },
    openGate: () => writeFileSync(gate, ''),
    assertComplete({ code, stderr }) {
      assert.equal(code, 0, stderr);
      assert.deepEqual(
        [...namesIn(dir), ...namesIn(out).filter((entry) => entry.startsWith('.'))],
        [],
      );
      const lines = namesIn(out).flatMap((file) => linesOf(readFileSync(join(out, file), 'utf8')));
      assert.deepEqual(lines.map(Number).sort(ascending), range(COUNT));
    },
  };
}

// Together, as several wait for a lease to expire.
describe('runs that share folders', { concurrency: 3 }, () => {
  test('a live run in another container keeps its checkpoint folder', containers, async (t) => {
    const job = setUp(t);
    const first = await job.startSlow();
    const second = await job.run();
    assert.match(second.stderr, /in use by another run, in process 1 of another container/);
    assert.equal(second.code, 1);
    job.openGate();
    job.assertComplete(await first.ended);
  });

  test('a live run in another container keeps its staged files', containers, async (t) => {
    const job = setUp(t, { checkpoints: false });
    const first = await job.startSlow();
    const staged = namesIn(job.out);
    assert.equal((await job.run()).code, 0);
    assert.deepEqual(namesIn(job.out), [...staged, 'all.txt']);
    job.openGate();
    job.assertComplete(await first.ended);
  });

  for (const checkpoints of [true, false]) {
    const does = checkpoints ? 'resumes' : 'clears up after';
    test(`a run in a new container ${does} one that was killed`, containers, async (t) => {
      const job = setUp(t, { checkpoints });
      const first = await job.startSlow();
      first.child.kill('SIGKILL');
      await assert.rejects(first.ended);
      job.assertComplete(await job.run());
    });
  }

  for (const [kind, name] of Object.entries({ 'one file': 'all.txt', parts: '' })) {
    test(
      `a blocked run that is taken over fails, and cannot harm ${kind}`,
      containers,
      async (t) => {
        const job = setUp(t, { name });
        const first = job.startBlocking('05[.]millrace$');
        await first.printed('blocked');
        const second = await job.run();
        job.openGate();
        const { code, stderr } = await first.ended;
        assert.match(stderr, /lease .* is gone.*paused or blocked/);
        assert.equal(code, 1);
        job.assertComplete(second);
      },
    );
  }

  test('a blocked run in the same container is known to be alive', deadline, async (t) => {
    const job = setUp(t, { wrapper: [] });
    const first = job.startBlocking('01[.]millrace$');
    await first.printed('blocked');
    assert.match((await job.run()).stderr, /in use by another run, in process \d+\./);
    job.openGate();
    job.assertComplete(await first.ended);
  });

  test('what a killed run of version 0.1 left is cleared', deadline, async (t) => {
    const job = setUp(t, { wrapper: [] });
    const tag = createHash('sha256').update('all.txt').digest('hex').slice(0, 12);
    const dead = `${spawnSync(process.execPath, ['-v']).pid}-1`;
    for (const folder of [job.dir, job.out]) mkdirSync(folder);
    for (const path of [
      join(job.dir, `lock-${dead}-${randomUUID()}`),
      join(job.dir, 'checkpoint.tmp'),
      join(job.out, `.millrace-${tag}-${dead}-0123456789ab-0-0.tmp`),
      join(job.out, `.millrace-${tag}-${dead}-0123456789ab-1-0.pending`),
    ]) {
      writeFileSync(path, '');
    }
    job.assertComplete(await job.run());
  });
});
