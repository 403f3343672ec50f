import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { nodeOutput, runNode } from '../support/child.js';
import { deadline } from '../support/jobs.js';
import { fixture, scratchFolder } from '../support/paths.js';

const program = fixture('ending.js');

test("a thread's exit listeners run before the result settles", deadline, async () => {
  // A stalled machine may use up the time for the event loop, and so miss beforeExit.
  assert.match(await nodeOutput([program, 'tidy']), /^(beforeExit\n)?exit\nresult\n$/);
});

test('an interval that is left behind does not keep a thread from ending', deadline, async () => {
  assert.equal(await nodeOutput([program, 'ticking']), 'exit\nresult\n');
});

test("a waiting thread's exit listeners run when the program ends", deadline, async () => {
  const printed = await nodeOutput([program, 'ticking', '{ "keepAliveMs": 600000 }']);
  assert.equal(printed, 'result\nexit\n');
});

test('an error as a thread ends is a warning', deadline, async () => {
  const { code, stdout, stderr } = await runNode([program, 'throwing']);
  assert.deepEqual([code, stdout], [0, 'result\n']);
  assert.match(stderr, /after its job had ended: disk full/);
});

function unreadPipe(t) {
  const path = join(scratchFolder(t), 'pipe');
  execFileSync('mkfifo', [path]);
  const fd = openSync(path, 'r+');
  t.after(() => closeSync(fd));
  return fd;
}

// What Node calls 'pipe' is a socket.
for (const [kind, open] of Object.entries({ pipe: unreadPipe, socket: () => 'pipe' })) {
  test(`cancel works after a child has inherited an unread ${kind}`, deadline, async (t) => {
    const child = spawn(process.execPath, [program, 'flooding'], {
      stdio: ['pipe', open(t), 'pipe'],
    });
    t.after(() => child.kill('SIGKILL'));
    const exited = once(child, 'exit');
    let stderr = '';
    for await (const text of child.stderr) {
      stderr += text;
      child.stdin.end();
    }
    assert.deepEqual([await exited, stderr], [[0, null], 'flooding\nAbortError\n']);
  });
}
