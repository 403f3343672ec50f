import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { given } from '../fixtures/writing.js';
import { deadline, failureOf } from '../support/jobs.js';
import { scratchFolder } from '../support/paths.js';

const shownIn = (folder) => readdirSync(folder).filter((name) => !name.startsWith('.'));
const textIn = (folder) =>
  shownIn(folder).reduce((text, name) => text + readFileSync(join(folder, name), 'utf8'), '');

/** `disk.fault(call, path)` gives the code with which that call on that path fails, if it does. */
function setUp(t, name) {
  const root = realpathSync(scratchFolder(t));
  const [dir, out] = [join(root, 'saved'), join(root, 'out')];
  const disk = { fault() {} };
  const attempt = (call, path) => {
    const code = disk.fault(call, path);
    if (code) throw Object.assign(new Error(`${code}: planned`), { code });
  };
  const { open } = fs;
  fs.open = async (path, ...rest) => {
    attempt('open', path);
    const handle = await open(path, ...rest);
    const chown = handle.chown.bind(handle);
    handle.chown = async (...args) => (attempt('chown', path), chown(...args));
    // One test makes over a hundred syncs, which a slow disk could not do within the deadline.
    handle.sync = async () => attempt('sync', path);
    return handle;
  };
  syncBuiltinESMExports();
  t.after(() => {
    fs.open = open;
    syncBuiltinESMExports();
  });
  const params = { method: 'writeLines', records: [1, 2, 3], path: `${out}/${name}` };
  // The tests count checkpoints, so each run takes only its last.
  const run = (options = { checkpoint: { dir, intervalMs: 600_000 } }) =>
    given.execute(params, { singleThread: true, ...options });
  return { root, dir, out, disk, run };
}

for (const [failing, code] of [
  ['sync', 'EIO'],
  ['sync', 'ENOSPC'],
  ['open', 'EMFILE'],
]) {
  test(`${code} from the output's folder fails the job`, deadline, async (t) => {
    const { out, disk, run } = setUp(t, 'all.txt');
    disk.fault = (call, path) => call === failing && path === out && code;
    const error = await failureOf(run({}));
    assert.equal(error.name, 'JobError');
    assert.equal(error.cause.code, code);
    assert.ok(error.message.includes(`${out} cannot be synced`), error.message);
  });
}

test('a system that cannot sync folders still runs jobs', deadline, async (t) => {
  const { root, dir, out, disk, run } = setUp(t, 'all.txt');
  for (const [failing, code] of [
    ['sync', 'EINVAL'],
    ['sync', 'ENOTSUP'],
    ['open', 'EISDIR'],
  ]) {
    disk.fault = (call, path) => call === failing && [root, dir, out].includes(path) && code;
    await run();
    assert.equal(textIn(out), '1\n2\n3\n');
  }
});

for (const [kind, name] of Object.entries({ 'one file': 'all.txt', parts: '' })) {
  test(`whichever folder sync fails, the next run completes ${kind}`, deadline, async (t) => {
    const { root, dir, out, disk, run } = setUp(t, name);
    for (let at = 1; ; at++) {
      let syncs = 0;
      disk.fault = (call, path) =>
        call === 'sync' && [root, dir, out].includes(path) && ++syncs === at && 'EIO';
      const error = await run().then(() => undefined, Object);
      if (syncs < at) return assert.ok(at > 5);
      assert.match(error?.message ?? 'It succeeded.', /cannot be synced.*EIO/, `sync ${at}`);
      disk.fault = () => {};
      await run();
      assert.equal(textIn(out), '1\n2\n3\n');
      assert.deepEqual([readdirSync(dir), readdirSync(out)], [[], shownIn(out)]);
      for (const folder of [dir, out]) await fs.rm(folder, { recursive: true });
    }
  });
}

test('checkpoints stay until what replaces them is synced', deadline, async (t) => {
  const { dir, out, disk, run } = setUp(t, 'all.txt');
  const ids = () => readdirSync(dir).flatMap((name) => /^checkpoint-0*(\d+)/.exec(name)?.[1] ?? []);
  disk.fault = (_, path) => path === out && existsSync(join(out, 'all.txt')) && 'EIO';
  await assert.rejects(run(), /EIO/);
  await assert.rejects(run(), /EIO/);
  assert.deepEqual(ids(), ['1', '2']);

  disk.fault = (_, path) => path === dir && ids().includes('3') && 'EIO';
  await assert.rejects(run(), { name: 'JobError', message: /EIO.*Earlier ones are intact/ });
  assert.deepEqual(ids(), ['1', '2', '3']);
  await assert.rejects(run(), { name: 'PlanError', message: /cannot be synced/ });
});

test('each new folder is synced in its parent', deadline, async (t) => {
  const { root, out, disk, run } = setUp(t, 'a/b/all.txt');
  const synced = new Set();
  disk.fault = (call, path) => void (call === 'sync' && synced.add(path));
  await run({ checkpoint: { dir: join(root, 'c', 'd') } });
  for (const folder of [root, out, join(out, 'a'), join(root, 'c')]) {
    assert.ok(synced.has(folder), folder);
  }
});

test("a disk error while copying the old file's owner keeps the old file", deadline, async (t) => {
  const { out, disk, run } = setUp(t, 'all.txt');
  mkdirSync(out);
  await fs.writeFile(join(out, 'all.txt'), 'old');
  disk.fault = (call) => call === 'chown' && 'EIO';
  await assert.rejects(run({}), /EIO/);
  assert.equal(textIn(out), 'old');
  disk.fault = (call) => call === 'chown' && 'EPERM';
  await run({});
  assert.equal(textIn(out), '1\n2\n3\n');
});
